#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Floods an image or a volume from its markers, lowest values first, and gives each pixel the
/// marker that reaches it, as `int32`. Markers are the pixels of `markers` that are not 0; NaN is
/// the highest level.
///
/// A pixel joins the neighbour that is flooded first: at the lowest level, then in the fewest steps
/// on that level, then the first in raster order. So the result depends on no order of work.
Image watershed(const Image& relief, const Image& markers,
                Connectivity connectivity = Connectivity::four);

/// The same within a mask. What no marker reaches is 0.
Image watershed(const Image& relief, const Image& markers, const Image& mask,
                Connectivity connectivity = Connectivity::four);

}  // namespace tilewave
