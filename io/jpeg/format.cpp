#include "tilewave/io/format.hpp"

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/signature.hpp"
#include "tilewave/io/jpeg/jpeg.hpp"
#include "tilewave/io/picture.hpp"

namespace tilewave::detail {
namespace {

const Format jpeg({
    .name = "JPEG",
    .suffixes = {".jpg", ".jpeg"},
    .recognises =
        [](const std::filesystem::path& path) {
          // A MIRAX slide's own file is a small picture of it.
          return signature_of(path) == Signature::jpeg && extension_of(path) != ".mrxs";
        },
    .open = [](const std::filesystem::path& path, const OpenOptions&) { return open_jpeg(path); },
    .write_image =
        [](const std::filesystem::path& path, const ImageInfo& image, const ImageOptions&) {
          check_picture(path, image, {.name = "JPEG", .longest_side = 65500});
          return WholeImageSink{
              [](const ConstView& pixels) { return encode_jpeg(pixels, 90, JpegColours::ycbcr); }};
        },
});

}  // namespace
}  // namespace tilewave::detail
