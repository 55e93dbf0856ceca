#include "tilewave/codelets/point/colour_map.cuh"
#include "tilewave/codelets/stain/maps.hpp"

namespace tilewave::detail::cuda {

template void map_colours(const DensitySum&, const CudaCall&);
template void map_colours(const Unmixing&, const CudaCall&);
template void map_colours(const Remixing&, const CudaCall&);
template void map_colours(const ConeRemixing&, const CudaCall&);

}  // namespace tilewave::detail::cuda
