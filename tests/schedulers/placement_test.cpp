#include "tilewave/schedulers/partition/placement.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "tilewave/schedulers/partition/curve.hpp"

namespace tilewave::detail {
namespace {

TEST(Placement, TheCurveOnlyStepsToNeighbours) {
  const TileGrid grid({16, 16}, 1);
  const std::vector<Index> order = order_along_curve(grid);
  for (std::size_t next = 1; next < order.size(); ++next) {
    const Point step = grid.cell(order[next]) - grid.cell(order[next - 1]);
    ASSERT_EQ(std::abs(step.x) + std::abs(step.y), 1);
  }
}

TEST(Placement, EveryTileComesOnceAndTheRanksStayLevelThroughout) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const TileGrid grid({up_to(30), up_to(30), up_to(2)}, 1);
    const int ranks = up_to(9);
    std::vector<double> costs(grid.count());
    for (double& cost : costs) cost = up_to(3) == 1 ? 1 : 0.01;

    Placement placement = place(grid, costs, std::vector(ranks, 1.0), Partitioner::curve);
    std::vector<double> loads(ranks);
    for (const Index tile : placement.order) {
      loads.at(placement.owner[tile]) += costs[tile];
      const auto [least, most] = std::minmax_element(loads.begin(), loads.end());
      ASSERT_LE(*most - *least, 2.5);
    }
    std::vector<Index> all(grid.count());
    std::iota(all.begin(), all.end(), 0);
    std::sort(placement.order.begin(), placement.order.end());
    ASSERT_EQ(placement.order, all);
  }
}

}  // namespace
}  // namespace tilewave::detail
