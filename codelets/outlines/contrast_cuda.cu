#include "tilewave/codelets/outlines/contrast.hpp"
#include "tilewave/codelets/point/map_samples.cuh"

namespace tilewave::detail::cuda {

void apply_contrast(const ContrastCurve& curve, const CudaCall& call) {
  map_samples<std::uint8_t>(call, curve);
}

}  // namespace tilewave::detail::cuda
