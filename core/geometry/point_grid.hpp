#pragma once

#include <array>
#include <cmath>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

using Place = std::array<double, 3>;

inline double squared_distance(const Place& a, const Place& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
         (a[2] - b[2]) * (a[2] - b[2]);
}

/// A box of real numbers, with its faces. It starts out empty.
struct Bounds {
  void include(const Place& place, double around = 0);
  bool meets(const Bounds& other) const;
  bool empty() const { return low[0] > high[0]; }

  Place low{INFINITY, INFINITY, INFINITY};
  Place high{-INFINITY, -INFINITY, -INFINITY};
};

/// Finds the points near a point, through cells that hold a few each.
class PointGrid {
 public:
  explicit PointGrid(std::vector<Place> points);

  /// Calls `visit(index, squared distance)` for all others within the radius, in no fixed order.
  template <class Visit>
  void visit_near(Index index, double radius, const Visit& visit) const {
    const Place& centre = points_[index];
    const double reach = radius * (1 + 1e-9);
    const Point first = cell_of(centre, -reach);
    const Point last = cell_of(centre, reach);
    for (Index z = first.z; z <= last.z; ++z) {
      for (Index y = first.y; y <= last.y; ++y) {
        const Index end = starts_[number_of({last.x, y, z}) + 1];
        for (Index at = starts_[number_of({first.x, y, z})]; at < end; ++at) {
          const double squared = squared_distance(centre, sorted_[at].place);
          if (squared <= radius * radius && sorted_[at].index != index)
            visit(sorted_[at].index, squared);
        }
      }
    }
  }
  /// The distance to the nearest other point; NaN if there is none.
  double nearest(Index index) const;

 private:
  struct Entry {
    Place place;
    Index index;
  };
  Point cell_of(const Place& place, double shift) const;
  Index number_of(Point cell) const { return (cell.z * cells_.y + cell.y) * cells_.x + cell.x; }

  std::vector<Place> points_;
  Bounds bounds_;
  double side_ = 1;
  Point cells_{1, 1, 1};
  std::vector<Index> starts_;
  std::vector<Entry> sorted_;
};

}  // namespace tilewave::detail
