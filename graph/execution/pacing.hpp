#pragma once

#include "tilewave/graph/execution/run_context.hpp"

namespace tilewave::detail {

/// Visits each tile of the grid once. `work` is the estimated seconds of all on one core. If that
/// keeps several ranks busy for long enough, they meet as they go, and tiles move between them.
void sweep_tiles(RunContext& run, const TileGrid& grid, double work,
                 const std::function<void(Index)>& visit);

}  // namespace tilewave::detail
