#include "tilewave/codelets/geometry/sampler.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

void sample(const Sampler& sampler, const CudaCall& call) {
  Size samples = call.output.box.size();
  samples.width *= call.output.format.channels;
  visit_sampling(sampler, call.inputs[0], call.output,
                 [&](const auto& job) { for_each_item(call.gpu, samples, job); });
}

}  // namespace tilewave::detail::cuda
