#pragma once

#include "tilewave/core/runtime/task_queue.hpp"
#include "tilewave/graph/planner/plan.hpp"
#include "tilewave/graph/run_options.hpp"

namespace tilewave::detail {

/// The choices from which every rank derives the same tasks, in the same order and batches.
struct Settings {
  Index tile = 0;
  QueueLimits limits;
  Partitioner partitioner = Partitioner::automatic;
  Decomposition decomposition = Decomposition::automatic;
  Index workers = 1;  ///< These two are the first rank's.
  Index memory_bytes = 0;
  Link link;  ///< Only known if several ranks sweep lines.
  bool checks_halos = false;
  bool has_trace = false;
  bool skips_bad_tiles = false;
  bool has_own_partitioner = false;
  bool moves_work = false;
  bool has_journal = false;
  bool goes_by_rows = false;  ///< Since a file is in strips, which serve a whole row of tiles.
  bool is_dry = false;        ///< If so, the plan is only lowered, and no file is made.
  /// How many tiles, over all ranks, stay in memory together. Wavefronts settle and writers flush
  /// after each such block, before it can be evicted.
  Index block_tiles = 0;
  std::size_t plan_hash = 0;
};

Capacity capacity_of(Engine& engine);

/// The side that was asked for, or for 0 one that suits. Throws a `UsageError` if it cannot be had.
Index choose_tile(const Plan& plan, Index asked, const Capacity& capacity, int ranks);

/// Those that follow from the tiles and the ranks.
Settings choose_settings(const Plan& plan, Index asked, const Capacity& capacity, int ranks);

/// The first rank chooses, and the others check that they have built the same workflow.
Settings agree_on_settings(const Plan& plan, const RunOptions& options, Engine& engine);

}  // namespace tilewave::detail
