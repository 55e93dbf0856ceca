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

/// The tiles along a Hilbert curve. Tiles that are close on it are close in the image, so any
/// stretch of it is compact, and halos are soon done with.
std::vector<Index> order_along_curve(const TileGrid& grid);

/// Cuts that curve into parts of equal cost.
Placement place_along_curve(const TileGrid& grid, std::span<const double> costs, int ranks);

}  // namespace tilewave::detail
