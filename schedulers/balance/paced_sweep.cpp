#include "tilewave/schedulers/balance/paced_sweep.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace tilewave::detail {

PacedSweep::PacedSweep(Placement& placement, std::span<const double> costs, int ranks, double work)
    : placement_(placement),
      costs_(costs),
      parts_(ranks),
      work_per_cost_(work / std::accumulate(costs.begin(), costs.end(), 0.0)) {
  for (const Index tile : placement.order) {
    Part& part = parts_[placement.owner[tile]];
    part.tiles.push_back(tile);
    part.cost += costs[tile];
  }
}

std::vector<Index> PacedSweep::next_round(std::span<const Pace> paces) {
  double submitted = 0;
  for (const Pace& pace : paces) submitted += pace.submitted;
  if (visited_.empty()) submitted_before_ = submitted;
  if (visited_cost_ > 0) {
    work_per_cost_ = (submitted - submitted_before_) / visited_cost_;
    even_out(paces);
  }

  using Turn = std::pair<double, Index>;  // The seconds of a rank's backlog, and the rank.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (Index rank = 0; rank < std::ssize(paces); ++rank)
    turns.emplace(paces[rank].backlog / paces[rank].speed, rank);
  std::vector<Index> tiles;
  while (!turns.empty() && turns.top().first < horizon) {
    const auto [seconds, rank] = turns.top();
    turns.pop();
    Part& part = parts_[rank];
    if (part.tiles.empty()) continue;
    const Index tile = tiles.emplace_back(part.tiles.front());
    part.tiles.pop_front();
    part.cost -= costs_[tile];
    visited_cost_ += costs_[tile];
    placement_.is_fixed[tile] = true;
    turns.emplace(seconds + seconds_of(costs_[tile], paces[rank]), rank);
  }
  visited_.insert(visited_.end(), tiles.begin(), tiles.end());
  if (is_over()) placement_.order = visited_;
  return tiles;
}

void PacedSweep::even_out(std::span<const Pace> paces) {
  std::vector<double> ends;
  for (const Pace& pace : paces)
    ends.push_back(pace.backlog / pace.speed + seconds_of(parts_[ends.size()].cost, pace));
  std::vector<Index> givers(ends.size());
  std::iota(givers.begin(), givers.end(), 0);
  std::stable_sort(givers.begin(), givers.end(),
                   [&](Index a, Index b) { return ends[a] > ends[b]; });
  for (const Index from : givers) {
    // Speeds are noisy, and each move adds a border. A small gap can wait until the end is near.
    const auto to = std::min_element(ends.begin(), ends.end());
    if (ends[from] - *to > std::max(0.05, ends[from] / 4))
      move_tiles(from, to - ends.begin(), paces, ends);
  }
}

void PacedSweep::move_tiles(Index from, Index to, std::span<const Pace> paces,
                            std::vector<double>& ends) {
  Part& giver = parts_[from];
  std::vector<Index> moved;
  for (auto tile = giver.tiles.rbegin(); tile != giver.tiles.rend(); ++tile) {
    if (placement_.is_fixed[*tile]) continue;
    const double cost = costs_[*tile];
    if (ends[to] + seconds_of(cost, paces[to]) >= ends[from]) break;
    ends[to] += seconds_of(cost, paces[to]);
    ends[from] -= seconds_of(cost, paces[from]);
    giver.cost -= cost;
    parts_[to].cost += cost;
    placement_.owner[moved.emplace_back(*tile)] = static_cast<int>(to);
  }
  std::erase_if(giver.tiles, [&](Index tile) { return placement_.owner[tile] != from; });
  parts_[to].tiles.insert(parts_[to].tiles.end(), moved.rbegin(), moved.rend());
}

}  // namespace tilewave::detail
