// Stands in for CUB's class, whose own code is partly assembly. Like that, it leaves its storage in
// use until the caller's next barrier.

#pragma once

#include <cuda_runtime.h>

#include <numeric>

// NOLINTBEGIN(readability-identifier-naming): the names are CUB's.
namespace cub {

template <class T, int Threads>
class BlockScan {
 public:
  struct TempStorage {
    T sums[Threads];
    T before[Threads + 1];
  };

  explicit BlockScan(TempStorage& storage) : storage_(storage) {}

  template <int Items>
  void ExclusiveSum(T (&input)[Items], T (&output)[Items], T& total) {
    storage_.sums[threadIdx.x] = std::accumulate(input, input + Items, T{});
    // On a GPU, a thread that comes early spoils the scan before this one.
    storage_.before[threadIdx.x + 1] = -1;
    __syncthreads();
    if (threadIdx.x == 0) {
      storage_.before[0] = T{};
      std::partial_sum(storage_.sums, storage_.sums + Threads, storage_.before + 1);
    }
    __syncthreads();
    std::exclusive_scan(input, input + Items, output, storage_.before[threadIdx.x]);
    total = storage_.before[Threads];
  }

 private:
  TempStorage& storage_;
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
