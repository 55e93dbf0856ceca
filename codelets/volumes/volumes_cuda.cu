#include "tilewave/codelets/volumes/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

void add_up(Axis axis, const CudaCall& call) {
  const LineBundle bundle{axis, call.inputs[0], call.output};
  for_each_item(call.gpu, bundle.items(), AddUpLine{bundle});
}

void spread_squares(Axis axis, double spacing, const CudaCall& call) {
  const LineBundle bundle{axis, call.inputs[0], call.output};
  const View apexes = call.gpu.image(call.output.box, {SampleType::int32});
  for_each_item(call.gpu, bundle.items(), [=] __device__(Point item) {
    spread_along(bundle.line<float>(bundle.input, item), bundle.line<float>(bundle.output, item),
                 bundle.length(), spacing, bundle.line<std::int32_t>(apexes, item));
  });
}

void write_places(Index width, const CudaCall& call) {
  for_each_item(call.gpu, call.output.box.size(), WritePlace{width, call.inputs[0], call.output});
}

}  // namespace tilewave::detail::cuda
