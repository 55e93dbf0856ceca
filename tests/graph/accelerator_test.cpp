// For a GPU, an emulated one, or the OpenCL worker. Their memory may be limited to a few MiB.

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

class Accelerator : public testing::Test {
 protected:
  void SetUp() override {
    const std::vector<std::string>& workers = runtime().info().workers;
    if (std::all_of(workers.begin(), workers.end(), is_cpu)) GTEST_SKIP() << "there is none";
  }

  static bool is_cpu(const std::string& worker) { return worker.starts_with("CPU"); }

  static Index its_tasks(const Report& report) {
    Index tasks = 0;
    for (const RankReport& rank : report.ranks) {
      for (const auto& [worker, time] : rank.workers) tasks += is_cpu(worker) ? 0 : time.tasks;
    }
    return tasks;
  }
};

TEST_F(Accelerator, MoreTilesThanItHoldsComeBackWhole) {
  const Size size{1600, 1200};
  Workflow flow;
  const Image dark = invert(channel(flow.read(synthetic_slide(size, 3)), 0));
  // The quantile ends a phase, so 6 MB of tiles that the accelerator has made must wait for it.
  const Image first = dark + 1;
  const Image second = dark + 2;
  const Statistic level = quantile(minimum(first, second), 0.9);
  const auto found = flow.collect((dark > level) | ((first > level) & (second > level)));
  runtime().run(flow, {.tile = 200, .devices = Devices::cpu});
  const Raster expected(found.get().view());

  for (const Devices devices : {Devices::gpu, Devices::all, Devices::gpu}) {
    const Report report = runtime().run(flow, {.tile = 200, .devices = devices});
    EXPECT_TRUE(devices == Devices::all || its_tasks(report) >= Index{3} * 48);
    EXPECT_TRUE(same_pixels(found.get(), expected));
  }
}

TEST_F(Accelerator, WhatMainMemoryCannotHoldEitherGoesOnToTheDisk) {
  if (std::getenv("TILEWAVE_TEST_SMALL_DEVICE") == nullptr) GTEST_SKIP() << "its memory is large";
  Raster rows({8000, 5000}, grey_format);
  for (Index y = 0; y < 5000; ++y) std::fill_n(rows.view().row<std::uint8_t>(y), 8000, y % 250);
  Workflow flow;
  const Image image = invert(flow.read(memory_source(std::move(rows))));
  const auto bright = flow.collect(image > quantile(image, 0.5));
  const Report report = runtime().run(flow, {.tile = 300, .devices = Devices::gpu});
  EXPECT_GT(report.spilled_bytes(), 10 << 20);
  for (Index y = 0; y < 5000; ++y) {
    ASSERT_EQ(bits::count(bright.get().view().row<Word>(y), 0, 8000), y % 250 < 125 ? 8000 : 0);
  }
}

TEST_F(Accelerator, LeavesATaskThatItCannotHoldToTheCpu) {
  if (std::getenv("TILEWAVE_TEST_SMALL_DEVICE") == nullptr) GTEST_SKIP() << "its memory is large";
  Workflow flow;
  const Image zeros = flow.read(memory_source(Raster({1000, 1000}, grey_format)));
  const auto result = flow.collect(invert(zeros));
  EXPECT_EQ(its_tasks(runtime().run(flow, {.tile = 1000, .devices = Devices::gpu})), 0);
  EXPECT_EQ(result.get().get({999, 999}), 255);
  EXPECT_EQ(its_tasks(runtime().run(flow, {.tile = 250, .devices = Devices::gpu})), 16);
}

}  // namespace
}  // namespace tilewave::test
