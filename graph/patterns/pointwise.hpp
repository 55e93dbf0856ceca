#pragma once

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Each pixel follows from the same pixel of the inputs, and not from its position. Further inputs
/// may be statistics.
///
/// To halve an image of `uint8`, with `halve` writing `input[x] / 2` to each `output[x]`:
///
///     call.emit(Pointwise{.format = grey_format, .cpu = halve})
///
/// A chain of such nodes and stencils is one task for each tile. On a constant tile, such as bare
/// glass, it is evaluated once and gives a constant.
struct Pointwise {
  PixelFormat format;
  PixelKernel cpu;
  CudaKernel cuda;

  Traits traits() const {
    return {.inputs = {.first = {Takes::image}, .further = Takes::image | Takes::statistic},
            .format = format,
            .takes_volumes = true,
            .has_cuda = cuda != nullptr,
            .fusion = Fusion::chained};
  }
};

}  // namespace tilewave
