// Stands in for CUB's class, whose own code is partly assembly. Like that, it leaves its storage in
// use until the caller's next barrier.

#pragma once

#include <cuda_runtime.h>

#include <numeric>

// NOLINTBEGIN(readability-identifier-naming): the names are CUB's.
namespace cub {

template <class T, int Threads>
class BlockReduce {
 public:
  struct TempStorage {
    T values[Threads];
  };

  explicit BlockReduce(TempStorage& storage) : storage_(storage) {}

  /// Only the first thread gets the sum.
  T Sum(T value) {
    storage_.values[threadIdx.x] = value;
    __syncthreads();
    return threadIdx.x == 0 ? std::accumulate(storage_.values + 1, storage_.values + Threads, value)
                            : T{};
  }

 private:
  TempStorage& storage_;
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
