#include "tilewave/codelets/distance/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

void spread_squares(Axis axis, double spacing, const CudaCall& call) {
  const LineBundle bundle{axis, call.inputs[0], call.output};
  const View apexes = call.gpu.image(call.output.box, {SampleType::int32});
  for_each_item(call.gpu, bundle.items(), [=] __device__(Point item) {
    spread_along(bundle.line<float>(bundle.input, item), bundle.line<float>(bundle.output, item),
                 bundle.length(), spacing, bundle.line<std::int32_t>(apexes, item));
  });
}

}  // namespace tilewave::detail::cuda
