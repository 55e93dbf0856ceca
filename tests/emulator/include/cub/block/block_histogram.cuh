// Stands in for CUB's class, whose own code is partly assembly.

#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): the names are CUB's.
namespace cub {

enum BlockHistogramAlgorithm { BLOCK_HISTO_ATOMIC };

template <class T, int Threads, int Items, int Bins, BlockHistogramAlgorithm>
class BlockHistogram {
 public:
  struct TempStorage {};

  explicit BlockHistogram(TempStorage& /*storage*/) {}

  void InitHistogram(unsigned* counts) {
    for (unsigned bin = threadIdx.x; bin < Bins; bin += Threads) counts[bin] = 0;
  }

  void Composite(T (&items)[Items], unsigned* counts) {
    for (const T item : items) ++counts[item];
  }
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
