// What a workflow must not do: pass over memory twice, gather an image, or repeat a shared stage.

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::ElementsAre;
using testing::Key;

const Size size{600, 400};
constexpr Index tile = 100;
constexpr Index tiles = 24;

Image ramp(Workflow& flow, Size sides = size) {
  return flow.read(source_in_tiles(
      plain::make(sides, grey_format, [](Point at, int) { return (at.x + 3 * at.y) % 251; })));
}

Index bytes_sent(const Report& report) {
  Index total = 0;
  for (const RankReport& rank : report.ranks) total += rank.bytes_sent;
  return total;
}

TEST(Passes, TenPointOperationsAreOneTaskThatStoresOnlyItsResult) {
  Workflow flow;
  const Image chain = cast(
      clamp(abs(log(pow(sqrt(cast(ramp(flow), SampleType::float32) + 1), 3)) * 40 - 90), 5, 200),
      SampleType::uint8);
  // With two readers, it is stored in tiles.
  flow.collect(chain);
  flow.collect(chain);
  const Report report = run_workflow(flow, {.tile = tile});
  const std::string fused =
      "cast+add-number+sqrt+pow+log+multiply-number+subtract-number+abs+maximum-number+minimum-"
      "number+cast";
  ASSERT_THAT(report.operations, ElementsAre(Key(fused), Key("collect"), Key("read")));
  EXPECT_EQ(report.operations.at(fused).tasks, tiles);
  // The input and the result have a byte for each pixel; any float between them would have four.
  EXPECT_EQ(report.operations.at(fused).bytes, 2 * size.pixels());
}

TEST(Passes, OnlyEdgesAndNumbersLeaveARankBetweenOperations) {
  Workflow flow;
  // Large tiles, so that their edges and sums are small beside them.
  const Size large{2400, 1600};
  constexpr Index side = 400;
  const Image smooth = median(gaussian(ramp(flow, large), 1), square(1));
  flow.collect(sum(h_maxima(smooth - mean(smooth), 3) * 2));
  const Report report = runtime().run(flow, {.tile = side, .devices = Devices::cpu});
  EXPECT_THAT(report.operations, testing::Not(testing::Contains(Key("collect"))));
  for (const auto& [name, spent] : report.operations)
    EXPECT_LT(spent.bytes / spent.tasks, 4 * side * side) << name;
  EXPECT_LT(bytes_sent(report), large.pixels() / 4);
  EXPECT_EQ(bytes_sent(report) > 0, runtime().ranks() > 1);
}

TEST(Passes, ASweepComputesItsCommonPrefixOnce) {
  Workflow flow;
  const Image image = ramp(flow);
  for (const int level : {50, 100, 150}) flow.collect(sum(h_maxima(gaussian(image, 2), 9) > level));
  const Report report = run_workflow(flow, {.tile = tile});
  EXPECT_EQ(report.operations.at("read").tasks, tiles);
  EXPECT_EQ(report.operations.at("gaussian+subtract-number").tasks, tiles);
  EXPECT_EQ(report.operations.at("reconstruct").tasks, tiles);
  EXPECT_EQ(report.operations.at("sum").tasks, 3 * tiles);
}

}  // namespace
}  // namespace tilewave::test
