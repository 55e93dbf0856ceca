#include "tilewave/schedulers/partition/curve.hpp"

#include <bit>
#include <numeric>
#include <set>
#include <utility>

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

class Parts {
 public:
  Parts(std::vector<int>& owner, std::span<const double> costs, std::span<const double> speeds)
      : owner_(owner),
        costs_(costs),
        speeds_(speeds),
        tiles_(speeds.size()),
        loads_(speeds.size()) {
    for (Index tile = 0; tile < std::ssize(owner); ++tile) {
      if (costs[tile] > 0) tiles_[owner[tile]].push_back(tile);
      loads_[owner[tile]] += costs[tile];
    }
    for (int part = 0; part < std::ssize(speeds); ++part) by_time_.insert(entry(part));
  }

  double longest_time() const { return by_time_.rbegin()->first; }

  /// Returns whether the slowest part could be made faster.
  bool relieve_slowest() {
    constexpr int takers = 6;
    const int giver = by_time_.rbegin()->second;
    Trade best{.time = longest_time() * (1 - 1e-9)};
    auto taker = by_time_.begin();
    for (int tried = 0; tried < takers && taker->second != giver; ++tried, ++taker) {
      for (const Index given : tiles_[giver]) {
        consider({giver, taker->second, given, nothing}, best);
        for (const Index returned : tiles_[taker->second])
          consider({giver, taker->second, given, returned}, best);
      }
    }
    if (best.given == nothing) return false;
    move(best.given, best.taker);
    if (best.returned != nothing) move(best.returned, giver);
    return true;
  }

 private:
  static constexpr Index nothing = -1;

  struct Trade {
    int giver = 0;
    int taker = 0;
    Index given = nothing;
    Index returned = nothing;
    double time = 0;  ///< Of the slower of the two, afterwards.
  };

  std::pair<double, int> entry(int part) const { return {loads_[part] / speeds_[part], part}; }

  void consider(Trade trade, Trade& best) const {
    const double amount =
        costs_[trade.given] - (trade.returned != nothing ? costs_[trade.returned] : 0);
    trade.time = std::max((loads_[trade.giver] - amount) / speeds_[trade.giver],
                          (loads_[trade.taker] + amount) / speeds_[trade.taker]);
    if (trade.time < best.time) best = trade;
  }

  void move(Index tile, int to) {
    const int from = std::exchange(owner_[tile], to);
    std::erase(tiles_[from], tile);
    tiles_[to].push_back(tile);
    for (const int part : {from, to}) {
      by_time_.erase(entry(part));
      loads_[part] += part == to ? costs_[tile] : -costs_[tile];
      by_time_.insert(entry(part));
    }
  }

  std::vector<int>& owner_;
  std::span<const double> costs_;
  std::span<const double> speeds_;
  std::vector<std::vector<Index>> tiles_;
  std::vector<double> loads_;
  std::set<std::pair<double, int>> by_time_;
};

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
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return distances[a] < distances[b]; });
  return order;
}

std::vector<int> cut_curve(const TileGrid& grid, std::span<const double> costs,
                           std::span<const double> speeds) {
  const double per_speed =
      std::reduce(costs.begin(), costs.end()) / std::reduce(speeds.begin(), speeds.end());
  std::vector<int> owner(grid.count());
  int part = 0;
  double end_of_part = speeds[0] * per_speed;
  double before = 0;
  for (const Index tile : order_along_curve(grid)) {
    while (before + costs[tile] / 2 > end_of_part && part + 1 < std::ssize(speeds)) {
      end_of_part += speeds[++part] * per_speed;
    }
    owner[tile] = part;
    before += costs[tile];
  }
  return owner;
}

void even_out(std::vector<int>& owner, std::span<const double> costs,
              std::span<const double> speeds) {
  const double even =
      std::reduce(costs.begin(), costs.end()) / std::reduce(speeds.begin(), speeds.end());
  Parts parts(owner, costs, speeds);
  for (std::size_t trades = 0; trades < 4 * speeds.size(); ++trades) {
    if (parts.longest_time() <= 1.01 * even || !parts.relieve_slowest()) return;
  }
}

}  // namespace tilewave::detail
