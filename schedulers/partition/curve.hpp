#pragma once

#include <span>
#include <vector>

#include "tilewave/core/geometry/tile_grid.hpp"

namespace tilewave::detail {

/// The tiles along a Hilbert curve. Tiles that are close on it are close in the image, so any
/// stretch of it is compact, and halos are soon done with.
std::vector<Index> order_along_curve(const TileGrid& grid);

/// The part of each tile, for stretches of that curve whose costs suit the speeds.
std::vector<int> cut_curve(const TileGrid& grid, std::span<const double> costs,
                           std::span<const double> speeds);

/// Relieves the slowest part, a tile at a time, until it is within 1% of an even share or nothing
/// helps. That matters where parts have few tiles.
void even_out(std::vector<int>& owner, std::span<const double> costs,
              std::span<const double> speeds);

}  // namespace tilewave::detail
