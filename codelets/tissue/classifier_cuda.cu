#include "tilewave/codelets/point/colour_map.cuh"
#include "tilewave/codelets/tissue/classifier.hpp"

namespace tilewave::detail::cuda {

template void map_colours(const TissueClassifier&, const CudaCall&);
template void map_colours(const ColourTables&, const CudaCall&);

}  // namespace tilewave::detail::cuda
