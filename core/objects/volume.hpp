#pragma once

#include "tilewave/core/objects/object.hpp"

/// In a volume, the `y` of a run counts rows through all slices: it is `z * height + y`. So raster
/// order, and all that only compares runs, is as in a flat image.
namespace tilewave {

/// Where a place with such a `y` lies in the image.
constexpr Point voxel_of(Point place, Size image) {
  return image.depth == 1 ? place : Point{place.x, place.y % image.height, place.y / image.height};
}

constexpr Run run_at(Point first, Index length, Size image) {
  return {static_cast<std::int32_t>(first.z * image.height + first.y),
          static_cast<std::int32_t>(first.x), static_cast<std::int32_t>(first.x + length)};
}

constexpr Box box_of(Object object, Size image) {
  if (image.depth == 1) return box_of(object);
  const Point first = voxel_of(object[0].first(), image);
  Box box{first, first};
  for (const Run& run : object) {
    const Point begin = voxel_of(run.first(), image);
    box = {min_per_axis(box.begin, begin),
           max_per_axis(box.end, begin + Point{run.length(), 1, 1})};
  }
  return box;
}

/// An object among others.
struct PlacedObject {
  Object runs;
  Box box;
  /// Tells it from all others of its kind, and orders them as their ids do. It is below 2^42.
  Index key = 0;
  Index label = 0;  ///< Its value, if it came from a label image.
};

}  // namespace tilewave
