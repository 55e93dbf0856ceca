#include "tilewave/codelets/features/kernels.hpp"

namespace tilewave::detail {
namespace {

/// Corners in half pixels, clockwise on a screen. A pixel's centre has even coordinates.
using Hull = std::vector<Point>;

/// Around the midpoints of the pixels' edges.
Hull hull_of(Object object) {
  const Index top = 2 * Index{object[0].y} - 1;
  std::vector<std::pair<Index, Index>> extents(2 * Index{object.back().y} + 2 - top,
                                               {INT64_MAX, INT64_MIN});
  for (const Run& run : object) {
    for (const Index away : {-1, 0, 1}) {
      auto& [left, right] = extents[2 * Index{run.y} + away - top];
      const Index jut = away == 0 ? 1 : 0;
      left = std::min(left, 2 * Index{run.begin} - jut);
      right = std::max(right, 2 * Index{run.end - 1} + jut);
    }
  }
  Hull hull;
  const auto add = [&](Point corner, std::size_t fixed) {
    while (hull.size() > fixed + 1) {
      const Point last = hull.back() - hull[hull.size() - 2];
      const Point next = corner - hull.back();
      if (last.x * next.y > last.y * next.x) break;
      hull.pop_back();
    }
    hull.push_back(corner);
  };
  // An object in several pieces may have rows without a pixel.
  const auto has_pixels = [&](Index y) { return extents[y].first <= extents[y].second; };
  for (Index y = 0; y < std::ssize(extents); ++y) {
    if (has_pixels(y)) add({extents[y].second, top + y}, 0);
  }
  const std::size_t right_side = hull.size();
  for (Index y = std::ssize(extents) - 1; y >= 0; --y) {
    if (has_pixels(y)) add({extents[y].first, top + y}, right_side);
  }
  return hull;
}

Index divide_down(Index value, Index divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// The pixels whose centres lie in the hull or on it.
std::vector<Run> pixels_in(const Hull& hull, const Box& box) {
  std::vector<Run> runs(box.height());
  for (std::size_t corner = 0; corner + 1 < hull.size(); ++corner) {
    const Point from = hull[corner];
    const Point step = hull[corner + 1] - from;
    const Index last = std::max(from.y, from.y + step.y);
    for (Index y = divide_down(last - std::abs(step.y) + 1, 2); step.y != 0 && 2 * y <= last; ++y) {
      const Index crossing = from.x * step.y + step.x * (2 * y - from.y);  // Times `step.y`.
      Run& run = runs[y - box.begin.y];
      run.y = static_cast<std::int32_t>(y);
      if (step.y > 0) {
        run.end = static_cast<std::int32_t>(divide_down(crossing, 2 * step.y) + 1);
      } else {
        run.begin = static_cast<std::int32_t>(-divide_down(crossing, -2 * step.y));
      }
    }
  }
  return runs;
}

}  // namespace

void describe_hull(Object object, PerAxis pixel, RowWriter& row) {
  const std::vector<Run> convex = pixels_in(hull_of(object), box_of(object));
  const Hull outline = hull_of(convex);
  const auto between = [&](Point from, Point to) {
    return PerAxis{static_cast<double>(to.x - from.x) * pixel.x / 2,
                   static_cast<double>(to.y - from.y) * pixel.y / 2};
  };
  double longest_squared = 0;
  double shortest = INFINITY;
  for (std::size_t corner = 0; corner < outline.size(); ++corner) {
    const PerAxis side = between(outline[corner], outline[(corner + 1) % outline.size()]);
    double farthest = 0;
    for (const Point other : outline) {
      const PerAxis across = between(outline[corner], other);
      longest_squared = std::max(longest_squared, across.x * across.x + across.y * across.y);
      farthest = std::max(farthest, side.x * across.y - side.y * across.x);
    }
    if (farthest > 0)
      shortest = std::min(shortest, farthest / std::sqrt(side.x * side.x + side.y * side.y));
  }
  const auto area = static_cast<double>(area_of(convex));
  row.add({area * pixel.x * pixel.y, static_cast<double>(area_of(object)) / area,
           std::sqrt(longest_squared), shortest});
}

}  // namespace tilewave::detail
