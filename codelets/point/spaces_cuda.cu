#include "tilewave/codelets/functors/map.cuh"
#include "tilewave/codelets/point/spaces.hpp"

namespace tilewave::detail::cuda {

template void map_pixels<ToHsv, Colour, Rgb>(const ToHsv&, const CudaCall&);
template void map_pixels<ToLab, Colour, Rgb>(const ToLab&, const CudaCall&);
template void map_pixels<FromHsv, Rgb, Colour>(const FromHsv&, const CudaCall&);
template void map_pixels<FromLab, Rgb, Colour>(const FromLab&, const CudaCall&);

}  // namespace tilewave::detail::cuda
