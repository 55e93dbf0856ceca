#pragma once

#include <numeric>

#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail {

/// One axis, in a unit in which the old and the new pixels both have whole lengths.
struct AreaAxis {
  AreaAxis(Index old_count, Index new_count)
      : old_length(new_count / std::gcd(old_count, new_count)),
        new_length(old_count / std::gcd(old_count, new_count)) {}

  /// The old pixels under a new one.
  constexpr Index first(Index pixel) const { return pixel * new_length / old_length; }
  constexpr Index end(Index pixel) const { return divide_up((pixel + 1) * new_length, old_length); }
  constexpr Index overlap(Index pixel, Index old) const {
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

  constexpr double area_of_new_pixel() const {
    return static_cast<double>(x.new_length) * static_cast<double>(y.new_length);
  }

  AreaAxis x;
  AreaAxis y;
};

template <class T>
TILEWAVE_HOST_DEVICE T rounded_mean(double mean) {
  if constexpr (std::is_unsigned_v<T>) {
    // This is `saturate` for a value that is known to be in range.
    return static_cast<T>(static_cast<std::int32_t>(2 * mean + 1) >> 1);
  } else {
    return saturate<T>(mean);
  }
}

namespace cpu {
void thin_out(Index step, const KernelCall& call);
void resize_by_area(const AreaScaling& scaling, const KernelCall& call);
}  // namespace cpu

namespace cuda {
void thin_out(Index step, const CudaCall& call);
void resize_by_area(const AreaScaling& scaling, const CudaCall& call);
}  // namespace cuda

}  // namespace tilewave::detail
