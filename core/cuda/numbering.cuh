#pragma once

#include <cub/block/block_scan.cuh>

#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

/// How many items there are: known at the launch, or only to the GPU.
struct Count {
  int known = 0;
  const int* on_gpu = nullptr;

  __device__ int get() const { return on_gpu != nullptr ? *on_gpu : known; }
};

template <class Amount>
__global__ void __launch_bounds__(block_threads)
    sum_prefixes(Count count, Amount amount, int* before, int* total) {
  constexpr int per_thread = 8;
  using Scan = cub::BlockScan<int, block_threads>;
  __shared__ typename Scan::TempStorage storage;
  const int items = count.get();
  int earlier = 0;
  for (int start = 0; start < items; start += per_thread * block_threads) {
    const int first = start + per_thread * static_cast<int>(threadIdx.x);
    int amounts[per_thread];
#pragma unroll
    for (int step = 0; step < per_thread; ++step) {
      amounts[step] = first + step < items ? amount(first + step) : 0;
    }
    int sum = 0;
    Scan(storage).ExclusiveSum(amounts, amounts, sum);
#pragma unroll
    for (int step = 0; step < per_thread; ++step) {
      if (first + step < items) before[first + step] = earlier + amounts[step];
    }
    earlier += sum;
    __syncthreads();
  }
  if (threadIdx.x == 0) *total = earlier;
}

/// Sets `before[item]` to the sum of `amount(other)` over the items before it, and `total` to that
/// of all. One block does it, since a tile has few words and runs, and their number may not be
/// known to the host.
template <class Amount>
void number_items(Gpu& gpu, Count count, const Amount& amount, int* before, int* total) {
  launch(gpu, sum_prefixes<Amount>, 1, block_threads, count, amount, before, total);
}

}  // namespace tilewave::detail::cuda
