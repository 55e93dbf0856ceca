#include "tilewave/schedulers/partition/partition.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "tilewave/core/error.hpp"
#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/schedulers/costs/cost_map.hpp"
#include "tilewave/schedulers/partition/box_partitions.hpp"

namespace tilewave::detail {
namespace {

using enum Partitioner;
using testing::DoubleNear;
using testing::ElementsAre;

struct Trial {
  explicit Trial(int seed)
      : random(seed), grid({up_to(40), up_to(40), up_to(4) / 4 + 1}, 1), costs(grid.count()) {
    // Rings and bars, whose boxes overlap in every way.
    for (int shapes = up_to(9) - 1; shapes > 0; --shapes) {
      const Box box = Box::at({up_to(40) - 5, up_to(40) - 5}, {up_to(25), up_to(25), 2});
      const Box hole =
          box.moved({up_to(3) - 2, up_to(3) - 2}).grown({-up_to(3) + 1, -up_to(3) + 1});
      for (const Box& piece : difference(box, hole)) {
        for (const Index tile : grid.tiles_under(piece)) costs[tile] = up_to(10);
      }
    }
    speeds.resize(up_to(4) == 1 ? up_to(300) : up_to(12));
    for (double& speed : speeds) speed = seed % 2 == 0 ? 1 : up_to(4);
  }

  int up_to(int most) { return 1 + static_cast<int>(random() % most); }

  std::mt19937 random;
  TileGrid grid;
  std::vector<double> costs;
  std::vector<double> speeds;
};

TEST(Partition, BoxesHoldEveryTileWithWorkExactlyOnce) {
  for (int seed = 0; seed < 300; ++seed) {
    const Trial trial(seed);
    for (const Partitioner partitioner : {grid, kd, quad, ecb, brb}) {
      std::vector<int> holders(trial.grid.count());
      for (auto [box, part] :
           cut_into_boxes(trial.grid.tiles(), trial.costs, trial.speeds, partitioner)) {
        ASSERT_LT(part, std::ssize(trial.speeds));
        box.end.z = trial.grid.tiles().depth;
        for (const Index tile : trial.grid.tiles_under(box)) ++holders[tile];
      }
      for (Index tile = 0; tile < trial.grid.count(); ++tile) {
        ASSERT_TRUE(holders[tile] == 1 || (holders[tile] == 0 && trial.costs[tile] == 0))
            << to_string(partitioner) << ", seed " << seed;
      }
    }
  }
}

TEST(Partition, EveryTileHasAnOwnerAndTheFiguresAreTrue) {
  for (int seed = 0; seed < 200; ++seed) {
    const Trial trial(seed);
    for (const Partitioner partitioner : {automatic, grid, kd, quad, ecb, brb, curve}) {
      const Partition parts =
          partition_tiles(trial.grid.tiles(), trial.costs, trial.speeds, partitioner);
      ASSERT_EQ(std::ssize(parts.owner), trial.grid.count());
      std::vector<double> loads(trial.speeds.size());
      for (Index tile = 0; tile < trial.grid.count(); ++tile)
        loads.at(parts.owner[tile]) += trial.costs[tile];
      ASSERT_EQ(parts.costs, loads);
      const double even = std::reduce(loads.begin(), loads.end()) /
                          std::reduce(trial.speeds.begin(), trial.speeds.end());
      std::transform(loads.begin(), loads.end(), trial.speeds.begin(), loads.begin(),
                     std::divides<>());
      ASSERT_NEAR(parts.balance,
                  even > 0 ? even / *std::max_element(loads.begin(), loads.end()) : 1, 1e-9);
    }
    EXPECT_GE(partition_tiles(trial.grid.tiles(), trial.costs, trial.speeds, automatic).balance,
              partition_tiles(trial.grid.tiles(), trial.costs, trial.speeds, curve).balance);
  }
}

TEST(Partition, SharesFollowTheSpeeds) {
  const std::vector<double> costs(std::size_t{120} * 120, 1);
  for (const Partitioner partitioner : {automatic, grid, kd, quad, ecb, brb, curve}) {
    EXPECT_THAT(
        partition_tiles({120, 120}, costs, std::vector<double>{1, 1, 4, 2}, partitioner).costs,
        ElementsAre(DoubleNear(1800, 120), DoubleNear(1800, 120), DoubleNear(7200, 120),
                    DoubleNear(3600, 120)))
        << to_string(partitioner);
  }
}

TEST(Partition, OnlyThoseThatKnowTheCostsBalanceACorner) {
  const TileGrid tiles({128, 128}, 1);
  std::vector<double> costs(tiles.count());
  for (const Index tile : tiles.tiles_under(Box::of({64, 64}))) costs[tile] = 1;
  const auto balance = [&](Partitioner partitioner) {
    return partition_tiles(tiles.tiles(), costs, std::vector<double>(16, 1), partitioner).balance;
  };
  for (const Partitioner by_area : {grid, kd, quad}) EXPECT_EQ(balance(by_area), 0.25);
  for (const Partitioner by_cost : {automatic, brb, curve}) EXPECT_EQ(balance(by_cost), 1);
  EXPECT_GT(balance(ecb), 0.85);
}

TEST(Partition, AutoEvensOutWhatTheCurveCannot) {
  const std::vector<double> costs{5, 5, 1, 3};
  EXPECT_LT(partition_tiles({4, 1}, costs, std::vector<double>(2, 1), curve).balance, 0.8);
  EXPECT_EQ(partition_tiles({4, 1}, costs, std::vector<double>(2, 1), automatic).balance, 7.0 / 8);
}

TEST(Partition, RefusesNonsense) {
  EXPECT_THROW(partition_tiles({2, 1}, std::vector{1.0}, std::vector{1.0}), UsageError);
  EXPECT_THROW(partition_tiles({1, 1}, std::vector<double>{NAN}, std::vector{1.0}), UsageError);
  EXPECT_THROW(partition_tiles({1, 1}, std::vector{1.0}, std::vector{0.0}), UsageError);
  EXPECT_THROW(CostMap({9, 9}, {1, 1}, [](Point) { return -1; }), UsageError);
}

TEST(CostMap, MatchesAPlainSumAtAnyScale) {
  std::mt19937 random(2);
  std::vector<double> cells(std::size_t{30} * 20);
  for (double& cell : cells) cell = random() % 3 == 0 ? static_cast<double>(random() % 16) / 8 : 0;
  const CostMap map(
      {3000, 2000}, {30, 20}, [&](Point at) { return cells[at.y * 30 + at.x]; }, 0.5);
  for (int trial = 0; trial < 300; ++trial) {
    const Box box = Box::at({Index(random() % 26), Index(random() % 16)},
                            {Index(1 + random() % 4), Index(1 + random() % 4)});
    double sum = 0;
    for (const Index cell : TileGrid({30, 20}, 1).tiles_under(box)) sum += cells[cell];
    const auto area = static_cast<double>(box.size().pixels());
    const Box pixels{{7 * box.begin.x, 7 * box.begin.y, 0}, {7 * box.end.x, 7 * box.end.y, 1}};
    ASSERT_NEAR(map.cost(pixels, {210, 140}), sum > 0 ? 49 * (0.5 * area + sum) / 1.5 : 0, 1e-9);
  }
}

}  // namespace
}  // namespace tilewave::detail
