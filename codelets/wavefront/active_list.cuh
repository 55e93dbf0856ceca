#pragma once

#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

/// The squares of a tile that a wavefront has yet to visit, as a queue that the blocks of one
/// launch take from and add to until it is empty. No two blocks hold a square at once. A block only
/// ever waits for blocks that are running, so it does not matter how many the GPU has room for.
class ActiveList {
 public:
  static constexpr int none = -1;

  /// It starts out empty.
  ActiveList(int squares, Gpu& gpu)
      : squares_(squares), memory_(gpu.cleared(gpu.array<unsigned>(2 * squares + 3)).data()) {}

  /// Has the square visited, or visited again if that is under way.
  __device__ void activate(int square) const {
    if (atomicOr(state(square), wanted) != 0) return;
    atomicAdd(unfinished(), 1U);
    __threadfence();
    push(square);
  }

  /// Waits for a square, or gives `none` when all work is done. One thread of a block calls it.
  __device__ int take() const {
    unsigned* own_slot = slot(atomicAdd(head(), 1U));
    unsigned entry = 0;
    while ((entry = atomicExch(own_slot, 0U)) == 0) {
      if (*static_cast<volatile unsigned*>(unfinished()) == 0) return none;
      __nanosleep(200);
    }
    const int square = static_cast<int>(entry) - 1;
    atomicExch(state(square), held);
    __threadfence();
    return square;
  }

  /// After the block has activated whatever its changes affect.
  __device__ void release(int square) const {
    __threadfence();
    if ((atomicAnd(state(square), ~held) & wanted) != 0) {
      push(square);
    } else {
      atomicSub(unfinished(), 1U);
    }
  }

 private:
  static constexpr unsigned wanted = 1;
  static constexpr unsigned held = 2;

  __device__ unsigned* head() const { return memory_; }
  __device__ unsigned* tail() const { return memory_ + 1; }
  __device__ unsigned* unfinished() const { return memory_ + 2; }  ///< Queued or held.
  __device__ unsigned* state(int square) const { return memory_ + 3 + square; }
  __device__ unsigned* slot(unsigned turn) const {
    return memory_ + 3 + squares_ + turn % squares_;
  }

  /// A slot can be full from the lap before, but then a running block is about to empty it.
  __device__ void push(int square) const {
    unsigned* own_slot = slot(atomicAdd(tail(), 1U));
    while (atomicCAS(own_slot, 0U, square + 1U) != 0) __nanosleep(200);
  }

  int squares_;
  unsigned* memory_;
};

}  // namespace tilewave::detail::cuda
