#pragma once

#include "tilewave/io/image_source.hpp"

/// A fixed sample of a slide at full resolution, for statistics that no tile or rank may change.
/// `full` describes the first level, with its pixel size.
namespace tilewave::detail {

constexpr Index patches_across = 6;

/// If not, the whole slide is no more work than a sample.
bool is_worth_sampling(const ImageInfo& full);

/// Square patches side by side, from places spread evenly over the cells that are set, or over all
/// if none is.
SourcePtr sample_patches(const SourcePtr& source, const ImageInfo& full, const Raster& cells,
                         bool skips_bad_tiles);

}  // namespace tilewave::detail
