#pragma once

#include <functional>

#include "tilewave/core/runtime/options.hpp"

namespace tilewave {

/// Nothing here changes a result.
struct RunOptions {
  static constexpr Index smallest_tile = 4;
  static constexpr Index largest_tile = 16384;

  /// The side of a tile, in pixels. 0 picks one that suits the input and the memory budget.
  Index tile = 0;
  /// Told the estimated share of the work that is done, on the first rank. It must not throw.
  std::function<void(double)> progress;
  /// `Devices::gpu` fails on a rank that has none.
  Devices devices = Devices::all;
};

}  // namespace tilewave
