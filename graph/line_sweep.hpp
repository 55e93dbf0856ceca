#pragma once

#include <functional>
#include <vector>

#include "tilewave/graph/kernel.hpp"

namespace tilewave {

/// A stretch of some lines along an axis: a tile, or a bundle of whole lines. The lines are counted
/// in the raster order of their first pixels. In the three carries, number `n` of line `l` is at
/// `n * lines() + l`. They lie in the same memory as the pixels.
struct LineCall {
  Axis axis;
  std::span<const ConstView> inputs;
  View output;  ///< Only on the way back.
  /// What the stretch before has carried forward. Null where the lines begin.
  const double* from_before = nullptr;
  /// What the stretch after has carried back. Null where the lines end, and on the way forward.
  const double* from_after = nullptr;
  /// For the next stretch in the kernel's direction. Null if there is none.
  double* carry = nullptr;

  /// The inputs' size, with 1 along the axis.
  Size across() const {
    Size size = inputs[0].box.size();
    size.*extent_along(axis) = 1;
    return size;
  }
  Index lines() const { return across().pixels(); }
};

/// Each pixel follows from the whole lines through it, which are swept forward and then back, as in
/// a tridiagonal solve or a recursive filter. The inputs are numeric images.
struct LineSweep {
  PixelFormat format;
  std::vector<Axis> axes;     ///< Each is swept by itself, on the same inputs.
  Index forward_numbers = 1;  ///< That a line carries from one stretch to the next.
  Index backward_numbers = 1;
  /// It writes only the carry, and is not called where the lines end.
  std::function<void(const LineCall&, Scratch&)> forward;
  /// It repeats as much of the way forward as it needs.
  std::function<void(const LineCall&, Scratch&)> backward;
  /// Makes one image of those of the axes, pixel by pixel. One axis does without.
  std::function<void(const KernelCall&)> combine;
  std::function<void(const LineCall&, Gpu&)> cuda_forward;
  std::function<void(const LineCall&, Gpu&)> cuda_backward;
  std::function<void(const CudaCall&)> cuda_combine;
};

}  // namespace tilewave
