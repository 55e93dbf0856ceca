// The clocks here are simulated.

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "tilewave/schedulers/balance/job_queue.hpp"
#include "tilewave/schedulers/balance/paced_sweep.hpp"

namespace tilewave::detail {
namespace {

double sum_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end());
}

/// The ideal time over the one that the jobs take. The queue takes the ranks for equal.
double efficiency_of_queue(const std::vector<double>& costs, const std::vector<double>& speeds) {
  JobQueue queue(costs, std::vector<double>(speeds.size(), 1), 1);
  std::multimap<double, std::pair<int, Index>> endings;
  for (int rank = 0; rank < std::ssize(speeds); ++rank) endings.insert({0, {rank, JobQueue::none}});
  std::vector<int> runs(costs.size());
  double now = 0;
  for (; !endings.empty(); endings.erase(endings.begin())) {
    now = endings.begin()->first;
    const auto [rank, ended] = endings.begin()->second;
    const Index job = queue.next(rank, ended, now);
    if (job == JobQueue::none) continue;
    ++runs[job];
    endings.insert({now + costs[job] / speeds[rank], {rank, job}});
  }
  EXPECT_THAT(runs, testing::Each(1));
  EXPECT_TRUE(queue.is_over());
  return sum_of(costs) / sum_of(speeds) / now;
}

TEST(JobQueue, ASlowRankGetsFewJobsAndNotTheLast) {
  EXPECT_DOUBLE_EQ(efficiency_of_queue(std::vector<double>(8, 1), {1, 0.24}), 8 / 1.24 / 7);
  EXPECT_DOUBLE_EQ(efficiency_of_queue(std::vector<double>(8, 1), {1, 1}), 1);
}

TEST(JobQueue, ManyUnequalJobsEndEvenly) {
  std::mt19937 random(1);
  std::vector<double> costs(500);
  for (double& cost : costs) cost = std::uniform_real_distribution(0.1, 1.0)(random);
  EXPECT_GT(efficiency_of_queue(costs, std::vector<double>(256, 1)), 0.9);
  EXPECT_GT(efficiency_of_queue(costs, {1, 0.1, 3, 0.5}), 0.95);
}

struct Swept {
  Placement placement;
  double efficiency;
};

/// The ranks are planned as equal. The first so many tiles are fixed.
Swept sweep_at(const std::vector<double>& speeds, Index fixed = 0) {
  const TileGrid grid({20, 20}, 1);
  const std::vector<double> costs(grid.count(), 0.05);
  Placement placement =
      place(grid, costs, std::vector<double>(speeds.size(), 1), Partitioner::curve);
  std::fill_n(placement.is_fixed.begin(), fixed, true);
  PacedSweep sweep(placement, costs, static_cast<int>(speeds.size()), 3 * sum_of(costs));
  std::vector<Pace> paces(speeds.size());
  double now = 0;
  constexpr double step = 0.1;
  for (bool is_busy = true; is_busy; now += step) {
    for (const Index tile : sweep.is_over() ? std::vector<Index>() : sweep.next_round(paces)) {
      paces[placement.owner[tile]].submitted += costs[tile];
      paces[placement.owner[tile]].backlog += costs[tile];
    }
    is_busy = !sweep.is_over();
    for (std::size_t rank = 0; rank < speeds.size(); ++rank) {
      paces[rank].speed = speeds[rank];
      paces[rank].backlog = std::max(0.0, paces[rank].backlog - step * speeds[rank]);
      is_busy = is_busy || paces[rank].backlog > 0;
    }
  }
  std::vector<Index> all(grid.count());
  std::iota(all.begin(), all.end(), 0);
  EXPECT_THAT(placement.order, testing::UnorderedElementsAreArray(all));
  return {placement, sum_of(costs) / sum_of(speeds) / now};
}

TEST(PacedSweep, RanksOfAnySpeedsEndTogether) {
  EXPECT_GT(sweep_at({1, 0.25}).efficiency, 0.95);
  EXPECT_GT(sweep_at({0.2, 1, 1, 0.5, 0.1}).efficiency, 0.9);
}

TEST(PacedSweep, NothingMovesBetweenEqualRanksOrOnceItIsFixed) {
  const std::vector<int> even = sweep_at({1, 1}).placement.owner;
  EXPECT_EQ(std::count(even.begin(), even.end(), 0), 200);
  EXPECT_EQ(sweep_at({1, 0.25}, 400).placement.owner, even);
}

}  // namespace
}  // namespace tilewave::detail
