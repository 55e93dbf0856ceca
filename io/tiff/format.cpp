#include "tilewave/io/format.hpp"

#include "tilewave/io/files/signature.hpp"
#include "tilewave/io/openslide/openslide_source.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/tiff/directories.hpp"
#include "tilewave/io/tiff/ome.hpp"
#include "tilewave/io/tiff/pyramid_writer.hpp"
#include "tilewave/io/tiff/tiff_source.hpp"

namespace tilewave::detail {
namespace {

ImageSink write_pyramid(const std::filesystem::path& path, const ImageInfo& image,
                        const ImageOptions& /*options*/) {
  return std::make_shared<const PyramidWriter>(path, image);
}

const Format tiff({
    .name = "TIFF",
    .suffixes = {".tif", ".tiff"},
    .recognises =
        [](const std::filesystem::path& path) {
          return signature_of(path) == Signature::tiff && !needs_openslide(path);
        },
    .open = open_tiff,
    .count_scenes = count_tiff_scenes,
    .chooses_planes = true,
    .write_image = [](const std::filesystem::path& path, const ImageInfo& image,
                      const ImageOptions& options) -> ImageSink {
      if (image.size.depth == 1) return write_pyramid(path, image, options);
      return RowSink{stack_header_for(image.with_format(stored_format(image.format))),
                     planes_for(image) > 1};
    },
});

/// It is read as any TIFF is.
const Format svs({.name = "SVS", .suffixes = {".svs"}, .write_image = write_pyramid});

}  // namespace
}  // namespace tilewave::detail
