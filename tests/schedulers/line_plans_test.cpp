#include "tilewave/schedulers/lines/line_plans.hpp"

#include <gtest/gtest.h>

#include <set>

#include "tilewave/schedulers/partition/placement.hpp"

namespace tilewave::detail {
namespace {

struct Cluster {
  Cluster(Size image, int ranks, Link link = {})
      : work{.grid = {image, 64},
             .axes = {Axis::x, Axis::y, Axis::z},
             .ranks = ranks,
             .link = link,
             .seconds_per_pixel = 2e-9,
             .input_bytes = 8,
             .output_bytes = 4,
             .carry_bytes = 16},
        placement(place(work.grid, std::vector<double>(work.grid.count(), 1),
                        std::vector<double>(ranks, 1), Partitioner::automatic)) {
    work.owner = placement.owner;
  }

  LineWork work;
  Placement placement;
};

TEST(Pipeline, HasEachStageOnceAndAfterThoseThatItWaitsFor) {
  for (const int ranks : {1, 2, 7, 100}) {
    const Cluster cluster({300, 200, 64}, ranks, {1e-5, 1e-9});
    const TileGrid& grid = cluster.work.grid;
    std::set<std::tuple<Index, int, bool>> done;
    for (const auto [tile, axis, is_backward] : plan_pipeline(cluster.work).stages) {
      const auto before = grid.neighbour(tile, cluster.work.axes[axis], -1);
      const auto after = grid.neighbour(tile, cluster.work.axes[axis], 1);
      EXPECT_TRUE(!before || done.contains({*before, axis, false}));
      EXPECT_TRUE(is_backward ? !after || done.contains({*after, axis, true}) : after.has_value());
      EXPECT_TRUE(done.emplace(tile, axis, is_backward).second);
    }
    EXPECT_EQ(done.size(), 3 * 20 + 16 + 15);
  }
}

TEST(Pipeline, KeepsTheRanksBusy) {
  const double alone = plan_pipeline(Cluster({1024, 1024, 1024}, 1).work).seconds;
  EXPECT_GT(alone / plan_pipeline(Cluster({1024, 1024, 1024}, 16).work).seconds, 14);
}

TEST(Slicing, SharesTheBundlesEvenlyAmongRanksThatHavePartsOfThem) {
  const Cluster cluster({512, 512, 512}, 8);
  std::vector<Index> bundles(8);
  for (const auto [number, axis, rank] : plan_slicing(cluster.work).bundles) {
    const TileGrid& grid = cluster.work.grid;
    const std::vector<Index> tiles =
        grid.tiles_under(grid.in_lines(cluster.work.axes[axis]).box(number));
    EXPECT_TRUE(std::any_of(tiles.begin(), tiles.end(), [&, owner = rank](Index tile) {
      return cluster.work.owner[tile] == owner;
    }));
    ++bundles[rank];
  }
  for (const Index count : bundles) EXPECT_NEAR(static_cast<double>(count), 3 * 64, 8);
}

TEST(LinePlans, FavourSlicesForLongChainsAndTheMeshOnASlowNetwork) {
  const auto slices_win = [](Link link) {
    const Cluster cluster({1024, 128, 64}, 32, link);
    return plan_slicing(cluster.work).seconds < plan_pipeline(cluster.work).seconds;
  };
  EXPECT_TRUE(slices_win({2e-6, 1e-10}));
  EXPECT_FALSE(slices_win({1e-4, 1e-7}));
}

}  // namespace
}  // namespace tilewave::detail
