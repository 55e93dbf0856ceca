#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// Reads plain TIFF, OME-TIFF and Aperio SVS. JPEG tiles go straight to libjpeg, and the rest
/// through libtiff. Returns null for an Aperio slide in JPEG 2000, which OpenSlide reads.
SourcePtr open_tiff(const std::filesystem::path& path);

}  // namespace tilewave::detail
