#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

struct RegionOptions {
  /// Two regions merge if their mean colours are less far apart. Its square is rounded up to
  /// sixteenths.
  double threshold = 30;
  /// Smaller regions then join the neighbour whose mean is nearest.
  Index min_size = 20;
  /// Of the blur that all decisions see. Its weights are rounded to 256ths.
  double sigma = 0.8;
};

/// Divides a flat image of `uint8`, with up to three channels, into 8-connected regions of similar
/// colour, by the reduction sweep. `MergeTree` gives its order. All decisions are exact.
Regions find_regions(const Image& image, const RegionOptions& options = {});

/// Each region's id, as `int32`.
Image label(const Regions& regions);
/// Each region in the mean of its own pixels, as they were before the blur.
Image mean_colours(const Regions& regions);
/// The columns x, y, area and mean_intensity, as for objects.
Table measure(const Regions& regions);

}  // namespace tilewave
