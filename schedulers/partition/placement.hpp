#pragma once

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/schedulers/partition/partition.hpp"

namespace tilewave::detail {

/// Which rank works on which tile of a grid, and when.
struct Placement {
  std::vector<int> owner;  ///< For each tile.
  /// Every tile once. The ranks take turns, so any stretch of it has work for all of them.
  std::vector<Index> order;
  std::vector<bool> is_fixed;  ///< For each tile: whether it must stay with its owner.
};

/// Each rank goes through its part along the Hilbert curve, or else `by_rows`. Where `chosen` has
/// an owner for a tile, that takes the place of the partitioner's.
Placement place(const TileGrid& grid, std::span<const double> costs, std::span<const double> speeds,
                Partitioner partitioner, std::span<const int> chosen = {}, bool by_rows = false);

}  // namespace tilewave::detail
