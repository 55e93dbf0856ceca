#include "tilewave/schedulers/placement.hpp"

#include <bit>
#include <numeric>

namespace tilewave::detail {
namespace {

/// `side` is a power of two.
Index distance_along_curve(Point cell, Index side) {
  Index distance = 0;
  for (Index half = side / 2; half > 0; half /= 2) {
    const Index right = (cell.x & half) != 0 ? 1 : 0;
    const Index lower = (cell.y & half) != 0 ? 1 : 0;
    distance += half * half * ((3 * right) ^ lower);
    if (lower == 1) continue;
    if (right == 1) cell = {side - 1 - cell.x, side - 1 - cell.y};
    std::swap(cell.x, cell.y);
  }
  return distance;
}

template <class Key>
void sort_by(std::vector<Index>& tiles, const std::vector<Key>& keys) {
  std::stable_sort(tiles.begin(), tiles.end(), [&](Index a, Index b) { return keys[a] < keys[b]; });
}

}  // namespace

std::vector<Index> order_along_curve(const TileGrid& grid) {
  const auto side = static_cast<Index>(
      std::bit_ceil(static_cast<std::uint64_t>(std::max(grid.tiles().width, grid.tiles().height))));
  std::vector<Index> distances(grid.count());
  for (Index tile = 0; tile < grid.count(); ++tile) {
    distances[tile] = distance_along_curve(grid.cell(tile), side);
  }
  std::vector<Index> order(grid.count());
  std::iota(order.begin(), order.end(), 0);
  sort_by(order, distances);
  return order;
}

Placement place_along_curve(const TileGrid& grid, std::span<const double> costs, int ranks) {
  Placement placement{std::vector<int>(grid.count()), order_along_curve(grid)};
  const double share = std::accumulate(costs.begin(), costs.end(), 0.0) / ranks;
  std::vector<double> progress(grid.count());
  double before = 0;
  for (const Index tile : placement.order) {
    const double position = (before + costs[tile] / 2) / share;
    placement.owner[tile] = std::min(static_cast<int>(position), ranks - 1);
    progress[tile] = position - placement.owner[tile];
    before += costs[tile];
  }
  sort_by(placement.order, progress);
  return placement;
}

}  // namespace tilewave::detail
