#pragma once

#include <cuda_runtime.h>

#include <bit>

#include "tilewave/core/cuda/check.hpp"
#include "tilewave/core/gpu.hpp"

namespace tilewave::detail::cuda {

/// CUDA's atomics on 64 bits take only this type, which `std::uint64_t` is not.
using AtomicWord = unsigned long long;  // NOLINT(google-runtime-int)

/// Unlike `<<<>>>`, this is checked, and plain C++, so that the tests' emulator can compile it.
template <class... Parameters, class... Arguments>
void launch(Gpu& gpu, void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
            const Arguments&... arguments) {
  const cudaLaunchConfig_t configuration{
      .gridDim = blocks, .blockDim = threads, .stream = gpu.stream()};
  check(cudaLaunchKernelEx(&configuration, kernel, arguments...), "launch a kernel");
}

/// Enough blocks for the items.
inline dim3 blocks_for(Size items, dim3 per_block) {
  return {static_cast<unsigned>(divide_up(items.width, per_block.x)),
          static_cast<unsigned>(divide_up(items.height, per_block.y)),
          static_cast<unsigned>(divide_up(items.depth, per_block.z))};
}

constexpr unsigned block_threads = 256;

template <class Body>
__global__ void __launch_bounds__(block_threads) visit_items(Size items, Body body) {
  const Point item{Index{blockIdx.x} * blockDim.x + threadIdx.x,
                   Index{blockIdx.y} * blockDim.y + threadIdx.y, blockIdx.z};
  if (item.x < items.width && item.y < items.height) body(item);
}

/// Launches a thread for each item, which calls `body(item)`. Threads of a warp lie along a row.
template <class Body>
void for_each_item(Gpu& gpu, Size items, const Body& body) {
  if (items.pixels() == 0) return;
  const auto threads_for = [](Index count, unsigned most) {
    return std::bit_ceil(static_cast<unsigned>(std::min<Index>(count, most)));
  };
  const unsigned rows = threads_for(items.height, block_threads / threads_for(items.width, 32));
  const dim3 threads(threads_for(items.width, block_threads / rows), rows);
  launch(gpu, visit_items<Body>, blocks_for(items, threads), threads, items, body);
}

}  // namespace tilewave::detail::cuda
