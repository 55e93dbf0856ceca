#include "tilewave/io/format.hpp"

#include "tilewave/io/files/signature.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/png/png.hpp"

namespace tilewave::detail {
namespace {

const Format png({
    .name = "PNG",
    .suffixes = {".png"},
    .recognises =
        [](const std::filesystem::path& path) { return signature_of(path) == Signature::png; },
    .open = [](const std::filesystem::path& path,
               const OpenOptions& options) { return open_png(path, options.stored_values); },
    .write_image =
        [](const std::filesystem::path& path, const ImageInfo& image, const ImageOptions&) {
          check_picture(path, image, {.name = "PNG", .holds_16_bits = true});
          return WholeImageSink{encode_png};
        },
});

}  // namespace
}  // namespace tilewave::detail
