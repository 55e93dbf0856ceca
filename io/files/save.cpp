#include "tilewave/io/files/save.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/gzip.hpp"
#include "tilewave/io/files/output_file.hpp"
#include "tilewave/io/picture.hpp"

namespace tilewave {

void save_text(const std::filesystem::path& path, std::string_view text) {
  detail::OutputFile file(path);
  file.write(0, text);
  file.commit();
}

std::vector<std::byte> encode_picture(const std::filesystem::path& path, const ConstView& pixels) {
  const ImageSink sink = image_sink_for(path, {pixels.box.size(), pixels.format});
  if (const auto* whole = std::get_if<WholeImageSink>(&sink))
    return detail::encode_whole(*whole, pixels);
  throw UsageError(path.string() + ": a picture's name must end in .png or .jpg");
}

void save_picture(const std::filesystem::path& path, const ConstView& pixels) {
  const std::vector<std::byte> bytes = encode_picture(path, pixels);
  detail::OutputFile file(path);
  file.write(0, bytes);
  file.commit();
}

std::filesystem::path path_of_part(const std::filesystem::path& path, Index number) {
  const std::filesystem::path plain = detail::is_gzip_path(path) ? path.stem() : path.filename();
  const std::string stem = plain.stem();
  return path.parent_path() /
         fmt::format("{}-{:04}{}", stem, number, path.filename().string().substr(stem.size()));
}

void check_writable(const std::filesystem::path& path) {
  const detail::OutputFile never_committed(path);
}

}  // namespace tilewave
