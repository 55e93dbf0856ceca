#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Numbers from an image or from objects. Each tile adds to its own copy of `start`, and these are
/// combined in a fixed order. Sums of integers below 2^53 are exact, whatever the tiles. Further
/// inputs are statistics.
///
/// To count objects:
///
///     call.emit(Reduce{.start = {0}, .add_object = [](Object, std::span<double> sum) { ++sum[0];
///     }})
///
/// Tiles with 3, 0 and 4 objects give 7, which every rank has from the next phase on.
struct Reduce {
  std::vector<double> start;
  /// The one that suits the input.
  std::function<void(const ConstView&, Statistics, std::span<double> partial)> add_pixels;
  std::function<void(Object, std::span<double> partial)> add_object;
  std::function<double(double, double)> combine = std::plus<>();
  /// Optional: turns the combined numbers into the result.
  std::function<std::vector<double>(const std::vector<double>&, Statistics)> conclude;
  /// Writes what `add_pixels` would make of `start`. The pixels and the numbers lie on the GPU.
  std::function<void(const ConstView&, Statistics, std::span<double> partial, Gpu&)> cuda;

  Traits traits() const {
    const Takes first = (add_pixels ? Takes::image : Takes::nothing) |
                        (add_object ? Takes::objects : Takes::nothing);
    return {.inputs = {.first = {first}, .further = Takes::statistic},
            .result = NodeKind::statistic,
            .phases = 1,
            .takes_volumes = true,
            .has_cuda = cuda != nullptr};
  }
};

}  // namespace tilewave
