#pragma once

#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail::cuda {

template <class Map>
void map_colours(const Map& map, const CudaCall& call) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  // Threads look up different entries of its tables, which a kernel's parameters serve slowly.
  const Map* own = call.gpu.upload<Map>({&map, 1}).data();
  for_each_item(call.gpu, output.box.size(), [=] __device__(Point at) {
    (*own)(input.row<std::uint8_t>(at.y, at.z) + 3 * at.x,
           output.row<typename Map::Sample>(at.y, at.z) + output.format.channels * at.x);
  });
}

}  // namespace tilewave::detail::cuda
