#include "tilewave/io/picture.hpp"

#include <fmt/core.h>

#include "tilewave/core/bits.hpp"
#include "tilewave/io/file.hpp"
#include "tilewave/io/jpeg.hpp"
#include "tilewave/io/png.hpp"

namespace tilewave::detail {

bool is_picture_path(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

void check_picture(const std::filesystem::path& path, Size size, PixelFormat format) {
  if (!is_picture_path(path)) {
    throw UsageError(fmt::format("{}: a picture's name must end in .png or .jpg", path.string()));
  }
  const bool is_png = extension_of(path) == ".png";
  const PixelFormat stored = stored_format(format);
  const bool format_fits =
      (stored.channels == 1 || stored.channels == 3) &&
      (stored.type == SampleType::uint8 || (is_png && stored.type == SampleType::uint16));
  const bool size_fits = size.depth == 1 && stored.bytes(size) <= Index{1} << 30 &&
                         (is_png || std::max(size.width, size.height) <= 65500);
  if (!format_fits || !size_fits) {
    throw UsageError(fmt::format("{}: {} pixels of {} do not fit a {} file; write .ome.tif instead",
                                 path.string(), to_string(size), to_string(format),
                                 is_png ? "PNG" : "JPEG"));
  }
}

std::vector<std::byte> encode_picture(const std::filesystem::path& path, const ConstView& pixels) {
  Scratch scratch;
  const ConstView stored = as_stored(pixels, scratch);
  if (extension_of(path) == ".png") return encode_png(stored);
  return encode_jpeg(stored, 90, JpegColours::ycbcr);
}

ConstView as_stored(const ConstView& pixels, Scratch& scratch) {
  if (!pixels.format.is_binary()) return pixels;
  const View expanded = scratch.image(pixels.box, grey_format);
  for (Index y = 0; y < pixels.height(); ++y) {
    const Word* source = pixels.row<Word>(y);
    auto* target = expanded.row<std::uint8_t>(y);
    for (Index x = 0; x < pixels.width(); ++x) target[x] = bits::test(source, x) ? 255 : 0;
  }
  return expanded;
}

}  // namespace tilewave::detail
