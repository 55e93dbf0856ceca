#include "tilewave/core/geometry/point_grid.hpp"

#include <numeric>

namespace tilewave::detail {

void Bounds::include(const Place& place, double around) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    low[axis] = std::min(low[axis], place[axis] - around);
    high[axis] = std::max(high[axis], place[axis] + around);
  }
}

bool Bounds::meets(const Bounds& other) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (low[axis] > other.high[axis] || other.low[axis] > high[axis]) return false;
  }
  return true;
}

PointGrid::PointGrid(std::vector<Place> points)
    : points_(std::move(points)), sorted_(points_.size()) {
  if (points_.empty()) return;
  for (const Place& point : points_) bounds_.include(point);
  const auto cells_for = [&](double side) {
    const auto along = [&](int axis) {
      return static_cast<Index>((bounds_.high[axis] - bounds_.low[axis]) / side) + 1;
    };
    return Point{along(0), along(1), along(2)};
  };
  const auto count = [](Point cells) { return cells.x * cells.y * cells.z; };
  const double diagonal = std::sqrt(squared_distance(bounds_.low, bounds_.high));
  side_ = diagonal > 0 ? diagonal : 1;
  while (diagonal > 0 && count(cells_for(0.7 * side_)) <= std::ssize(points_)) side_ *= 0.7;
  cells_ = cells_for(side_);

  starts_.resize(count(cells_) + 1);
  std::vector<Index> numbers;
  numbers.reserve(points_.size());
  for (const Place& point : points_) ++starts_[numbers.emplace_back(number_of(cell_of(point, 0)))];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (Index index = std::ssize(points_) - 1; index >= 0; --index)
    sorted_[--starts_[numbers[index]]] = {points_[index], index};
}

Point PointGrid::cell_of(const Place& place, double shift) const {
  const auto along = [&](int axis, Index cells) {
    return static_cast<Index>(std::clamp((place[axis] + shift - bounds_.low[axis]) / side_, 0.0,
                                         static_cast<double>(cells - 1)));
  };
  return {along(0, cells_.x), along(1, cells_.y), along(2, cells_.z)};
}

double PointGrid::nearest(Index index) const {
  if (points_.size() < 2) return NAN;
  double least = INFINITY;
  for (double radius = side_; std::isinf(least); radius *= 2)
    visit_near(index, radius, [&](Index, double squared) { least = std::min(least, squared); });
  return std::sqrt(least);
}

}  // namespace tilewave::detail
