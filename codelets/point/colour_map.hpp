#pragma once

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/graph/patterns.hpp"

/// Point operations on 8-bit RGB whose one function serves the CPU and the GPU. A map is plain
/// data, with a `format`, a `Sample` type, and `operator()(rgb, result)`.
namespace tilewave::detail {

namespace cuda {
/// A `.cu` file includes colour_map.cuh, and instantiates this for its maps.
template <class Map>
void map_colours(const Map& map, const CudaCall& call);
}  // namespace cuda

/// `make(statistics)` returns the map.
template <class Make>
Pointwise colour_map(Make make) {
  using Map = std::invoke_result_t<Make, Statistics>;
  Pointwise pattern{Map::format, [make](const KernelCall& call) {
                      const Map map = make(call.statistics);
                      const Index width = call.output.width();
                      for_each_row(call.output, [&](Index y, Index z) {
                        const std::uint8_t* rgb = call.inputs[0].row<std::uint8_t>(y, z);
                        auto* __restrict result = call.output.row<typename Map::Sample>(y, z);
                        for (Index x = 0; x < width; ++x)
                          map(rgb + 3 * x, result + Map::format.channels * x);
                      });
                    }};
  if constexpr (built_with_cuda) {
    pattern.cuda = [make](const CudaCall& call) { cuda::map_colours(make(call.statistics), call); };
  }
  return pattern;
}

}  // namespace tilewave::detail
