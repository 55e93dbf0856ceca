#pragma once

#include <mutex>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// What the process holds beside its tiles, beyond what the budget keeps back for that: the handles
/// of very many tiles, say, or decoded strips. It is charged to StarPU, which then spills more.
class Overdraft {
 public:
  Overdraft(Index budget, Index workers);
  Overdraft(const Overdraft&) = delete;
  Overdraft& operator=(const Overdraft&) = delete;
  ~Overdraft() { charge(0); }

  /// Charges at most a quarter of the room for tiles. StarPU must have a disk to spill to.
  void settle(Index bytes_beside_tiles);
  /// From the first large task on, nothing is charged, or StarPU might wait for ever for memory.
  void expect_task(Index bytes);

 private:
  void charge(Index bytes);

  Index room_;
  Index kept_back_;
  Index largest_small_task_;
  std::mutex mutex_;
  Index most_;
  Index charged_ = 0;
};

}  // namespace tilewave::detail
