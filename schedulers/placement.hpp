#pragma once

#include "tilewave/core/tile_grid.hpp"
#include "tilewave/schedulers/partition.hpp"

namespace tilewave::detail {

/// Which rank works on which tile of a grid, and when.
struct Placement {
  std::vector<int> owner;  ///< For each tile.
  /// Every tile once. The ranks take turns, so any stretch of it has work for all of them.
  std::vector<Index> order;
};

/// Each rank goes through its part along the Hilbert curve.
Placement place(const TileGrid& grid, std::span<const double> costs, std::span<const double> speeds,
                Partitioner partitioner);

/// The side of a flat image's tiles if memory is ample. Large ones spend less on halos and on
/// StarPU's handles, which cost 7 KB each, but a worker needs dozens for an even end.
inline Index usual_tile(Size image, Index ranks, Index workers) {
  constexpr Index large = 2048;
  const Index tiles_of_a_rank = image.pixels() / ranks / (large * large);
  return tiles_of_a_rank >= 32 * std::min<Index>(workers, 32) ? large : large / 2;
}

/// The nearest side in whole tiles of the file, whose side is 0 if it has none.
inline Index in_stored_tiles(Index tile, Index stored) {
  return stored > 0 && stored <= tile ? (tile + stored / 2) / stored * stored : tile;
}

}  // namespace tilewave::detail
