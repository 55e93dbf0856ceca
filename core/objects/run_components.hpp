#pragma once

#include "tilewave/core/gpu.hpp"
#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// The connected components of one binary tile, in scratch memory.
struct RunComponents {
  std::span<const Run> runs;  ///< In raster order.
  /// For each run. Components count from 0 in the raster order of their first pixels.
  std::span<const std::int32_t> component;
  std::int32_t count = 0;
};

/// Finds the components of the pixels that equal `value`.
RunComponents find_run_components(const ConstView& mask, bool value, Connectivity connectivity,
                                  Scratch& scratch);

namespace cuda {
/// The same for a mask on the GPU. The result is in main memory.
RunComponents find_run_components(const ConstView& mask, bool value, Connectivity connectivity,
                                  Gpu& gpu, Scratch& scratch);
}  // namespace cuda

}  // namespace tilewave::detail
