#include <atomic>

#include <thread>
#include "support/cases.hpp"

namespace tilewave::test {
namespace {

/// Counts the tiles that this rank is asked for.
class Watched final : public ImageSource {
 public:
  explicit Watched(Size size) : ImageSource({.kind = "watched", .levels = {{size, grey_format}}}) {}

  Index read(int /*level*/, const View& pixels, Scratch& /*scratch*/) const override {
    fill_pixels(pixels, pixels.box, Pixel(grey_format, 9));
    ++reads;
    return 1;
  }

  mutable std::atomic<Index> reads = 0;
};

class SeveralRanks : public testing::Test {
 protected:
  void SetUp() override {
    if (runtime().ranks() != 3) GTEST_SKIP() << "needs three ranks";
  }
};

TEST_F(SeveralRanks, ReadOnlyTheirOwnTilesAndSendOnlyEdges) {
  const Size size{2400, 2400};
  const auto source = std::make_shared<Watched>(size);
  Workflow flow;
  flow.collect(histogram(h_maxima(open(flow.read(source), square(2)), 3)));
  const Report report = runtime().run(flow, {.tile = 200, .devices = Devices::cpu});
  EXPECT_NEAR(source->reads, 48, 8);
  EXPECT_EQ(report.decodes, 144);
  for (const RankReport& rank : report.ranks) {
    EXPECT_GT(rank.bytes_sent, 0);
    // Five tiles, where each part has a dozen or more along its border.
    EXPECT_LT(rank.bytes_sent, 5 * 200 * 200);
  }
}

TEST_F(SeveralRanks, MoveTilesOffASlowOneAndGiveTheSameResult) {
  constexpr Index tile = 16;
  const auto pause = std::chrono::milliseconds(runtime().rank() == 1 ? 100 : 10);
  const auto kernel = [pause](const KernelCall& call) {
    std::this_thread::sleep_for(pause);
    copy_pixels(call.inputs[0], call.output);
  };
  const Operation slow({.name = "slow",
                        .inputs = {{"image"}},
                        .cost = 2e7 / (tile * tile),
                        .build = [kernel](const Call& call) {
                          return call.emit(Pointwise{binary_format, kernel});
                        }});
  const Raster mask = spiral({20 * tile, 15 * tile});
  Workflow flow;
  const auto labels = flow.collect(label(erode(slow(flow.read(source_in_tiles(mask))), square(0))));
  const Report report = runtime().run(flow, {.tile = tile, .devices = Devices::cpu});
  EXPECT_GT(report.tiles_moved, 0);
  EXPECT_TRUE(same_pixels(labels.get(), plain::label(mask, Connectivity::eight)));
}

TEST_F(SeveralRanks, FollowAPartitionerOfTheUsersOwn) {
  const auto source = std::make_shared<Watched>(Size{400, 100});
  Workflow flow;
  flow.collect(histogram(flow.read(source)));
  RunOptions options{.tile = 100, .own_partitioner = [](const TilesToDivide&) {
                       return std::vector{2, 0, 2, 2};
                     }};
  runtime().run(flow, options);
  EXPECT_EQ(source->reads, (std::array{1, 0, 3}.at(runtime().rank())));
  options.own_partitioner = [](const TilesToDivide&) { return std::vector{0, 1, 2, 3}; };
  EXPECT_THAT(error_of<UsageError>([&] { runtime().run(flow, options); }),
              testing::HasSubstr("a rank from 0 to 2"));
}

TEST_F(SeveralRanks, FollowTheFirstRanksCostMap) {
  const Size size{1200, 100};
  const auto source = std::make_shared<Watched>(size);
  Workflow flow;
  flow.collect(histogram(flow.read(source)));
  RunOptions options{.tile = 100, .devices = Devices::cpu, .partitioner = Partitioner::brb};
  if (runtime().rank() == 0) {
    options.costs = std::make_shared<CostMap>(size, Size{12, 1},
                                              [](Point cell) { return cell.x < 2 ? 10 : 1; });
  }
  runtime().run(flow, options);
  EXPECT_EQ(source->reads, runtime().rank() < 2 ? 1 : 10);
}

}  // namespace
}  // namespace tilewave::test
