#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// The series of bioformats2raw's layout are scenes.
int count_zarr_scenes(const std::filesystem::path& directory);
SourcePtr open_zarr(const std::filesystem::path& directory, const OpenOptions& options);

}  // namespace tilewave::detail
