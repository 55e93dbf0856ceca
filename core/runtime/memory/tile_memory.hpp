#pragma once

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// What a budget leaves to StarPU. The rest is for what that does not count: the libraries, the
/// workers' scratch, its handles, and the gaps between tiles. No process fits in the first 128 MiB
/// with all of those, so that much is always for tiles.
Index room_for_tiles(Index budget);
/// A budget, in whole mebibytes, that leaves so much.
Index budget_for_tiles(Index room);
/// What tiles that fill so much room may keep in use, with the gaps between them.
constexpr Index with_gaps(Index room) { return room / 8 * 9; }

/// Makes StarPU take main memory from one arena, from now on. malloc would either
/// keep freed tiles and overshoot the budget tenfold, or map each tile afresh, and then spend a
/// fifth of the run on page faults. Not for use with GPUs, since StarPU would then pin nothing.
void allocate_tiles_from_arena(Index budget);
/// For when the room for tiles changes.
void fit_arena_to(Index room);
/// What the process has in memory outside the arena, or 0 if there is none.
Index bytes_beside_tiles();

/// For when the arena cannot be used: makes malloc give freed tiles back to the system.
void keep_malloc_within_budget();

/// For many small jobs, each of which would else fault in again what the last has freed.
void keep_freed_memory(Index bytes_of_a_thread);

}  // namespace tilewave::detail
