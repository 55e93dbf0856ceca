#include "tilewave/io/format.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/gzip.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/nifti/header.hpp"
#include "tilewave/io/nifti/nifti_source.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/volume_writer.hpp"

namespace tilewave::detail {
namespace {

std::vector<std::byte> compressed(const VolumeWriter& writer, const ConstView& pixels) {
  std::string plain = writer.header();
  plain.resize(writer.file_bytes());
  Scratch scratch;
  writer.write_rows(pixels, scratch, [&plain](Index offset, ConstBytes bytes) {
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(&plain[offset]));
  });
  const auto packed = gzip(plain);
  const ConstBytes bytes = std::as_bytes(std::span(packed));
  return {bytes.begin(), bytes.end()};
}

ImageSink write_nifti(const std::filesystem::path& path, const ImageInfo& image,
                      const ImageOptions& /*options*/) {
  const ImageInfo stored = image.with_format(stored_format(image.format));
  const RowSink rows{nifti_header_for(stored), !is_stored_as_rgb(stored)};
  if (!is_gzip_path(path)) return rows;
  if (image.size.pixels() > most_bytes_at_once / image.format.pixel_bytes()) {
    throw UsageError(
        fmt::format("{}: {} pixels exceed the limit of 4 GiB for a .nii.gz; write .nii instead",
                    path.string(), to_string(image.size)));
  }
  return WholeImageSink{std::bind_front(compressed, VolumeWriter(rows, image))};
}

const Format nifti({
    .name = "NIfTI",
    .suffixes = {".nii", ".nii.gz"},
    .recognises = is_nifti,
    .open = [](const std::filesystem::path& path, const OpenOptions&) { return open_nifti(path); },
    .holds_slides = false,
    .write_image = write_nifti,
});

}  // namespace
}  // namespace tilewave::detail
