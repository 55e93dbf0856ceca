#pragma once

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Each part of the output follows from some part of the one input, which the kernel receives.
///
/// To cut out the box of `size` at `corner`:
///
///     call.emit(Warp{.output = info.mapped(size, shift),
///                    .footprint = [corner](const Box& box) { return box.moved(corner); },
///                    .cpu = copy})
///
/// An output tile gathers the input under its footprint, or decodes it straight from the file. If
/// that would be many tiles, as for a thumbnail, the output is made in smaller blocks.
struct Warp {
  ImageInfo output;
  /// The part of the input, within its bounds, that a box of the output needs.
  std::function<Box(const Box&)> footprint;
  PixelKernel cpu;
  CudaKernel cuda;
  /// If given, each box spans the whole output along this axis.
  std::optional<Axis> whole_lines;

  Traits traits() const {
    return {.inputs = {.first = {Takes::image}},
            .output = output,
            .takes_volumes = true,
            .has_cuda = cuda != nullptr,
            .fetches_from_source = true};
  }
};

}  // namespace tilewave
