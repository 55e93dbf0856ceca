#pragma once

#include "tilewave/core/geometry/polygons.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Keeps, whole, the objects whose centroids lie in one of the polygons. Those are in pixels of the
/// full-resolution image, counted from its corner.
Objects select_inside(const Objects& objects, const std::vector<Polygon>& polygons);

}  // namespace tilewave
