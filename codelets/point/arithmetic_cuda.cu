#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/point/map_samples.cuh"

namespace tilewave::detail::cuda {

void calculate(const Calculation& calculation, const CudaCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) {
    visit_calculation<T>(calculation,
                         [&](const auto& function) { map_samples<T>(call, function); });
  });
}

}  // namespace tilewave::detail::cuda
