#include "tilewave/codelets/functors/map.cuh"
#include "tilewave/codelets/functors/spread.cuh"
#include "tilewave/codelets/wavefront/functors.hpp"

namespace tilewave::detail::cuda {

using std::int16_t;
using std::int32_t;
using std::uint16_t;
using std::uint8_t;

template void add_spreading<Raise<uint8_t>, uint8_t, uint8_t>(const Raise<uint8_t>&, Connectivity,
                                                              Wavefront&);
template void add_spreading<Raise<uint16_t>, uint16_t, uint16_t>(const Raise<uint16_t>&,
                                                                 Connectivity, Wavefront&);
template void add_spreading<Raise<int16_t>, int16_t, int16_t>(const Raise<int16_t>&, Connectivity,
                                                              Wavefront&);
template void add_spreading<Raise<int32_t>, int32_t, int32_t>(const Raise<int32_t>&, Connectivity,
                                                              Wavefront&);
template void add_spreading<Raise<float>, float, float>(const Raise<float>&, Connectivity,
                                                        Wavefront&);
template void add_spreading<Flood, Pair, int32_t>(const Flood&, Connectivity, Wavefront&);
template void add_spreading<Inherit, int32_t, uint8_t>(const Inherit&, Connectivity, Wavefront&);

template void map_pixels<JustBelow, float, float>(const JustBelow&, const CudaCall&);
template void map_pixels<LevelOfFloat, int32_t, float>(const LevelOfFloat&, const CudaCall&);
template void map_pixels<StartFlood, Pair, int32_t, int32_t, bool>(const StartFlood&,
                                                                   const CudaCall&);
template void map_pixels<FloodedFrom, uint8_t, Neighbourhood<Pair>, Neighbourhood<int32_t>>(
    const FloodedFrom&, const CudaCall&);

}  // namespace tilewave::detail::cuda
