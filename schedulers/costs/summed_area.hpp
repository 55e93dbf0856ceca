#pragma once

#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// Gives the sum over any box of cells in four look-ups.
template <class T>
class SummedArea {
 public:
  SummedArea() = default;

  template <class Value>
  SummedArea(Size cells, Value value_at)
      : stride_(cells.width + 1), sums_(stride_ * (cells.height + 1)) {
    for (Index y = 0; y < cells.height; ++y) {
      T in_row{};
      for (Index x = 0; x < cells.width; ++x) {
        in_row += value_at(Point{x, y});
        sums_[(y + 1) * stride_ + x + 1] = sums_[y * stride_ + x + 1] + in_row;
      }
    }
  }

  T sum(const Box& box) const {
    if (box.empty()) return {};
    const auto band = [&](Index y) {
      return sums_[y * stride_ + box.end.x] - sums_[y * stride_ + box.begin.x];
    };
    return band(box.end.y) - band(box.begin.y);
  }

 private:
  Index stride_ = 0;
  std::vector<T> sums_;
};

}  // namespace tilewave::detail
