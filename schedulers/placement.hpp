#pragma once

#include <span>
#include <vector>

#include "tilewave/core/tile_grid.hpp"

namespace tilewave::detail {

/// Which rank works on which tile of a grid, and when.
struct Placement {
  std::vector<int> owner;  ///< For each tile.
  /// Every tile once. The ranks take turns, so any stretch of it has work for all of them.
  std::vector<Index> order;
};

/// Orders the tiles along a Hilbert curve, and cuts it into parts of equal cost. Tiles that are
/// close on the curve are close in the image, so parts are compact and halos are soon done with.
Placement place_along_curve(const TileGrid& grid, std::span<const double> costs, int ranks);

}  // namespace tilewave::detail
