#include <atomic>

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
