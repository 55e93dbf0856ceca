#pragma once

#include <vector>

#include "tilewave/core/geometry/polygons.hpp"
#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// Corners in order. The first is not repeated at the end.
using Ring = std::vector<PerAxis>;

/// For each 8-connected piece, its outline along the edges of its pixels, then those of its holes.
/// Where two pixels meet only at a corner, the outline is widened by a tenth of a pixel: a ring
/// that touched itself or another would make the polygon invalid.
std::vector<Polygon> trace_outline(Object object, Scratch& scratch);

}  // namespace tilewave::detail
