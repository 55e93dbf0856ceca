#pragma once

#include <functional>
#include <vector>

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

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
///
/// To give each pixel the sum of its row, each way carries one number. On three tiles of a row:
///
///     pixels        1 2 | 3 4 | 5 6
///     `forward`         3 >   10 >          the sum so far
///     `backward`       < 21  < 21           the total, which each tile also writes
///
/// Either the carries pass through each row of tiles, as a pipeline over the ranks, or tiles are
/// cut into bundles of whole lines. docs/diffusion.md compares the two.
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

  Traits traits() const {
    return {.inputs = {.first = {Takes::numbers}, .further = Takes::numbers},
            .format = format,
            .phases = 1,
            .takes_volumes = true,
            .has_cuda = cuda_forward && cuda_backward && (cuda_combine || axes.size() == 1),
            .ends_round = true,
            .weighs_link = true,
            .fault = fault()};
  }
  const char* fault() const {
    if (axes.empty() || forward_numbers < 1 || backward_numbers < 1)
      return "its lines need an axis, and a number to carry each way";
    if (axes.size() > 1 && !combine) return "it must combine its axes";
    return format.is_binary() ? "its lines cannot give a mask" : nullptr;
  }
};

}  // namespace tilewave
