#pragma once

#include <cstdint>
#include <span>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// The pixels of row `y` from `begin` up to, but without, `end`, in image coordinates.
struct Run {
  std::int32_t y = 0;
  std::int32_t begin = 0;
  std::int32_t end = 0;

  constexpr Index length() const { return end - begin; }
  constexpr Point first() const { return {begin, y}; }
  constexpr Box box() const { return {{begin, y, 0}, {end, y + 1, 1}}; }
  /// Raster order.
  friend bool operator<(const Run& a, const Run& b) {
    return a.y != b.y ? a.y < b.y : a.begin < b.begin;
  }
};

/// One object: at least one run, in raster order, with gaps between the runs of a row. It need not
/// be connected.
using Object = std::span<const Run>;

constexpr Index area_of(Object object) {
  Index area = 0;
  for (const Run& run : object) area += run.length();
  return area;
}

constexpr Box box_of(Object object) {
  Box box{{object[0].begin, object[0].y, 0}, {object[0].end, object.back().y + 1, 1}};
  for (const Run& run : object) {
    box.begin.x = std::min<Index>(box.begin.x, run.begin);
    box.end.x = std::max<Index>(box.end.x, run.end);
  }
  return box;
}

/// The first run that does not end before the pixel, in raster order; or the number of runs.
constexpr Index first_run_from(Object object, Index x, Index y) {
  Index low = 0;
  for (auto high = static_cast<Index>(object.size()); low < high;) {
    const Index middle = (low + high) / 2;
    if (object[middle].y < y || (object[middle].y == y && object[middle].end <= x)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace tilewave
