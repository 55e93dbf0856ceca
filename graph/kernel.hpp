#pragma once

#include <span>

#include "tilewave/core/scratch.hpp"
#include "tilewave/core/view.hpp"

namespace tilewave {

/// What a pixel kernel works on. Unless its pattern says otherwise, the inputs and the output
/// cover the same box: some part of the image, of any shape.
struct KernelCall {
  std::span<const ConstView> inputs;
  View output;
  /// The values of the operation's `Statistic` inputs, in order.
  std::span<const std::span<const double>> statistics;
  Scratch& scratch;
};

}  // namespace tilewave
