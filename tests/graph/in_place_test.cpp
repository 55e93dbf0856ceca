// On one rank's cores, tasks work on the caller's memory, without tiles in between. The trials of
// all operations check the pixels; these check when it happens.

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::ElementsAre;
using testing::Key;

Raster ramp(SampleType type) {
  return plain::make({90, 70}, {type}, [](Point at, int) { return (at.x * at.y) % 251; });
}

Report run_on_cores(const Workflow& flow) {
  return runtime().run(flow, {.tile = 32, .devices = Devices::cpu});
}

TEST(InPlace, AChainFromMemoryToMemoryIsTheOnlyTask) {
  Workflow flow;
  flow.collect(invert(gaussian(flow.read(memory_source(ramp(SampleType::uint8))), 1)));
  const Report report = run_on_cores(flow);
  if (runtime().ranks() == 1) {
    EXPECT_THAT(report.operations, ElementsAre(Key("gaussian+invert")));
  } else {
    EXPECT_THAT(report.operations, testing::Contains(Key("collect")));
  }
}

TEST(InPlace, AnImageThatOthersReadIsStillATile) {
  const Raster pixels = ramp(SampleType::uint8);
  Workflow flow;
  const Image inverted = invert(flow.read(memory_source(pixels)));
  const auto first = flow.collect(inverted);
  const auto back = flow.collect(invert(flip(flip(inverted, Axis::x), Axis::x)));
  EXPECT_EQ(run_on_cores(flow).operations.count("collect"), 1);
  EXPECT_EQ(first.get().get({5, 7}), 255 - 35);
  EXPECT_TRUE(same_pixels(back.get(), pixels));
}

TEST(InPlace, SamplesAtOddAddressesAreCopied) {
  const Raster pixels = ramp(SampleType::float32);
  const Index bytes = pixels.format().bytes(pixels.size());
  std::vector<std::byte> memory(2 * bytes + 1);
  const View from = View::packed(&memory[1], Box::of(pixels.size()), pixels.format());
  const View to = View::packed(&memory[1 + bytes], from.box, from.format);
  copy_pixels(pixels.view(), from);
  Workflow flow;
  flow.collect_into(abs(flow.read(view_source(from))), to);
  EXPECT_THAT(run_on_cores(flow).operations, ElementsAre(Key("abs"), Key("collect"), Key("read")));
  Raster result(pixels.size(), pixels.format());
  copy_pixels(to, result.view());
  EXPECT_TRUE(same_pixels(result, pixels));
}

}  // namespace
}  // namespace tilewave::test
