#include "tilewave/workflows/nuclei/report/html.hpp"

#include <fmt/core.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "tilewave/io/files/save.hpp"

namespace tilewave::detail {

std::string rounded(double value) {
  if (!std::isfinite(value)) return "none";
  return std::abs(value) >= 999.5 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string jpeg_in_base64(const Raster& pixels) {
  using namespace boost::archive::iterators;
  using Base64 = base64_from_binary<transform_width<const char*, 6, 8>>;
  const std::vector<std::byte> jpeg = encode_picture("picture.jpg", pixels.view());
  const auto* bytes = reinterpret_cast<const char*>(jpeg.data());
  std::string text{Base64(bytes), Base64(bytes + jpeg.size())};
  text.resize(round_up(std::ssize(text), 4), '=');
  return text;
}

}  // namespace tilewave::detail
