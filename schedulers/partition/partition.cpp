#include "tilewave/schedulers/partition/partition.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <numeric>

#include "tilewave/core/error.hpp"
#include "tilewave/schedulers/partition/box_partitions.hpp"
#include "tilewave/schedulers/partition/curve.hpp"

namespace tilewave {
namespace {

using namespace detail;

constexpr std::array<std::string_view, 7> names{"auto", "grid", "kd",   "quad",
                                                "ecb",  "brb",  "curve"};

void check(Size tiles, std::span<const double> costs, std::span<const double> speeds) {
  if (Box::of(tiles).empty() || std::ssize(costs) != tiles.pixels() ||
      !std::all_of(costs.begin(), costs.end(),
                   [](double cost) { return cost >= 0 && std::isfinite(cost); })) {
    throw UsageError("a partition needs a finite cost of 0 or more for each tile");
  }
  if (speeds.empty() || !std::all_of(speeds.begin(), speeds.end(), [](double speed) {
        return speed > 0 && std::isfinite(speed);
      })) {
    throw UsageError("a partition needs a finite speed above 0 for each of at least one part");
  }
}

/// Gives each tile that no box holds to the part that is nearest.
std::vector<int> owners_from(const std::vector<PartBox>& boxes, const TileGrid& grid) {
  std::vector<int> owner(grid.count(), -1);
  std::vector<Index> reached;
  for (auto [box, part] : boxes) {
    box.end.z = grid.tiles().depth;
    for (const Index tile : grid.tiles_under(box)) owner[reached.emplace_back(tile)] = part;
  }
  if (reached.empty()) owner[reached.emplace_back(0)] = 0;
  for (std::size_t next = 0; std::ssize(reached) < grid.count(); ++next) {
    const Index from = reached[next];
    for (const Index tile : grid.tiles_under(grid.box(from).grown({1, 1, 1}))) {
      if (owner[tile] < 0) owner[reached.emplace_back(tile)] = owner[from];
    }
  }
  return owner;
}

}  // namespace

std::string to_string(Partitioner partitioner) {
  return std::string(names.at(static_cast<std::size_t>(partitioner)));
}

Partitioner partitioner_named(std::string_view name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw UsageError(
        fmt::format("the partitioner must be one of {}, not '{}'", fmt::join(names, ", "), name));
  }
  return static_cast<Partitioner>(found - names.begin());
}

Partition partition_tiles(Size tiles, std::span<const double> costs, std::span<const double> speeds,
                          Partitioner partitioner) {
  check(tiles, costs, speeds);
  const TileGrid grid(tiles, 1);
  Partition result{.costs = std::vector<double>(speeds.size())};
  if (partitioner == Partitioner::automatic || partitioner == Partitioner::curve) {
    result.owner = cut_curve(grid, costs, speeds);
    if (partitioner == Partitioner::automatic) even_out(result.owner, costs, speeds);
  } else {
    result.owner = owners_from(cut_into_boxes(tiles, costs, speeds, partitioner), grid);
  }

  for (Index tile = 0; tile < grid.count(); ++tile) result.costs[result.owner[tile]] += costs[tile];
  double longest = 0;
  for (std::size_t part = 0; part < speeds.size(); ++part) {
    longest = std::max(longest, result.costs[part] / speeds[part]);
  }
  const double even =
      std::reduce(costs.begin(), costs.end()) / std::reduce(speeds.begin(), speeds.end());
  if (longest > 0) result.balance = std::min(1.0, even / longest);
  return result;
}

}  // namespace tilewave
