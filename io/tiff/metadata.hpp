#pragma once

#include "tilewave/io/tiff/page.hpp"

/// The image descriptions of Aperio, OME and ImageJ files.
namespace tilewave::detail {

enum class TiffDialect { plain, aperio, ome };

TiffDialect dialect_of(const TiffPage& first);
std::optional<PerAxis> mpp_of(const TiffPage& first);
/// How many channels, slices and time points the description spreads over pages; 0 if it is silent.
Index stated_planes(const TiffPage& first);

std::string describe_as_ome(const ImageInfo& image);
std::string describe_as_aperio(const ImageInfo& level, Index tile, int quality);

}  // namespace tilewave::detail
