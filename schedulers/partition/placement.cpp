#include "tilewave/schedulers/partition/placement.hpp"

#include "tilewave/schedulers/partition/curve.hpp"

namespace tilewave::detail {

Placement place(const TileGrid& grid, std::span<const double> costs, std::span<const double> speeds,
                Partitioner partitioner, std::span<const int> chosen, bool by_rows) {
  Partition parts = partition_tiles(grid.tiles(), costs, speeds, partitioner);
  for (std::size_t tile = 0; tile < chosen.size(); ++tile) {
    if (chosen[tile] < 0) continue;
    parts.costs[parts.owner[tile]] -= costs[tile];
    parts.costs[parts.owner[tile] = chosen[tile]] += costs[tile];
  }
  std::vector<Index> order = order_along_curve(grid);
  if (by_rows) std::sort(order.begin(), order.end());
  std::vector<double> done(speeds.size());
  std::vector<double> progress(grid.count());
  for (const Index tile : order) {
    const int part = parts.owner[tile];
    if (parts.costs[part] > 0) progress[tile] = (done[part] + costs[tile] / 2) / parts.costs[part];
    done[part] += costs[tile];
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return progress[a] < progress[b]; });
  return {std::move(parts.owner), std::move(order), std::vector<bool>(grid.count())};
}

}  // namespace tilewave::detail
