#include "tilewave/io/format.hpp"

#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/zarr/zarr_source.hpp"
#include "tilewave/io/zarr/zarr_writer.hpp"

namespace tilewave::detail {
namespace {

const Format zarr({
    .name = "OME-Zarr",
    .suffixes = {".zarr"},
    .recognises = is_zarr,
    .open = open_zarr,
    .count_scenes = count_zarr_scenes,
    .chooses_planes = true,
    .is_directory = true,
    .write_image =
        [](const std::filesystem::path&, const ImageInfo& image, const ImageOptions& options) {
          return std::make_shared<const ZarrWriter>(image, options.zarr_version);
        },
});

}  // namespace
}  // namespace tilewave::detail
