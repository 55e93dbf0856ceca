#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// Reads plain TIFF, OME-TIFF and Aperio SVS. JPEG tiles go straight to libjpeg, those in JPEG 2000
/// to OpenJPEG, and the rest through libtiff.
SourcePtr open_tiff(const std::filesystem::path& path, const OpenOptions& options);
int count_tiff_scenes(const std::filesystem::path& path);

}  // namespace tilewave::detail
