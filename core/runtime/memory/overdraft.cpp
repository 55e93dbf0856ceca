#include "tilewave/core/runtime/memory/overdraft.hpp"

#include <starpu.h>

#include <algorithm>

#include "tilewave/core/runtime/memory/tile_memory.hpp"

namespace tilewave::detail {

Overdraft::Overdraft(Index budget, Index workers)
    : room_(room_for_tiles(budget)),
      kept_back_(budget - with_gaps(room_)),
      largest_small_task_(room_ / 2 / (workers + 1)),
      most_(std::clamp<Index>(kept_back_, 0, room_ / 4)) {}

void Overdraft::settle(Index bytes_beside_tiles) {
  const std::lock_guard lock(mutex_);
  charge(std::clamp<Index>(bytes_beside_tiles - kept_back_, 0, most_));
}

void Overdraft::expect_task(Index bytes) {
  if (bytes <= largest_small_task_) return;
  const std::lock_guard lock(mutex_);
  most_ = 0;
  charge(0);
}

void Overdraft::charge(Index bytes) {
  if (bytes == charged_) return;
  if (bytes > charged_) {
    starpu_memory_allocate(STARPU_MAIN_RAM, bytes - charged_, STARPU_MEMORY_OVERFLOW);
  } else {
    starpu_memory_deallocate(STARPU_MAIN_RAM, charged_ - bytes);
  }
  charged_ = bytes;
  fit_arena_to(room_ - bytes);
}

}  // namespace tilewave::detail
