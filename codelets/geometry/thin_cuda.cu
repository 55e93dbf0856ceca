#include "tilewave/codelets/geometry/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

void thin_out(Index step, const CudaCall& call) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  const Index bytes = output.format.pixel_bytes();
  for_each_item(call.gpu, output.box.size(), [=] __device__(Point at) {
    const std::byte* from = input.row<std::byte>(at.y * step, at.z) + at.x * step * bytes;
    for (Index byte = 0; byte < bytes; ++byte)
      output.row<std::byte>(at.y, at.z)[at.x * bytes + byte] = from[byte];
  });
}

}  // namespace tilewave::detail::cuda
