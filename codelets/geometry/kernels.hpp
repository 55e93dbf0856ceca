#pragma once

#include <numeric>

#include "tilewave/graph/kernel.hpp"

namespace tilewave::detail {

/// One axis, in a unit in which the old and the new pixels both have whole lengths.
struct AreaAxis {
  AreaAxis(Index old_count, Index new_count)
      : old_length(new_count / std::gcd(old_count, new_count)),
        new_length(old_count / std::gcd(old_count, new_count)) {}

  /// The old pixels under a new one.
  Index first(Index pixel) const { return pixel * new_length / old_length; }
  Index end(Index pixel) const { return divide_up((pixel + 1) * new_length, old_length); }
  Index overlap(Index pixel, Index old) const {
    return std::min((pixel + 1) * new_length, (old + 1) * old_length) -
           std::max(pixel * new_length, old * old_length);
  }

  Index old_length;
  Index new_length;
};

struct AreaScaling {
  AreaScaling(Size from, Size to) : x(from.width, to.width), y(from.height, to.height) {}

  Box footprint(const Box& box) const {
    return {{x.first(box.begin.x), y.first(box.begin.y), box.begin.z},
            {x.end(box.end.x - 1), y.end(box.end.y - 1), box.end.z}};
  }

  AreaAxis x;
  AreaAxis y;
};

namespace cpu {
void resize_by_area(const AreaScaling& scaling, const KernelCall& call);
}

}  // namespace tilewave::detail
