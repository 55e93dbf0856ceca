#pragma once

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Numbers from all of a small image at once, on the CPU.
///
/// For stain vectors, which need a sort of all pixels, on an image that `thin_out` has made small:
///
///     call.emit(Gather{macenko_estimate})
///
/// The first rank puts the tiles together and calls the function. Every rank gets its numbers.
struct Gather {
  std::function<std::vector<double>(const ConstView&)> cpu;

  Traits traits() const {
    return {.inputs = {.first = {Takes::image}}, .result = NodeKind::statistic, .phases = 1};
  }
};

}  // namespace tilewave
