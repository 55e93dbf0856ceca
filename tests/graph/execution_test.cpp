#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::HasSubstr;

/// Counts each request as one decode, and can fail at one pixel.
class Stripes final : public ImageSource {
 public:
  explicit Stripes(Size size, Point damaged = {-1, -1})
      : ImageSource({.kind = "stripes", .levels = {{size, grey_format}}}), damaged_(damaged) {}

  Index read(int /*level*/, const View& pixels, Scratch& /*scratch*/) const override {
    if (pixels.box.contains(Box::at(damaged_, {1, 1}))) throw Error("the damaged pixel");
    for (Index y = 0; y < pixels.height(); ++y) {
      std::fill_n(pixels.row<std::uint8_t>(y), pixels.width(),
                  (pixels.box.begin.y + y) % 8 < 4 ? 200 : 10);
    }
    return 1;
  }

 private:
  Point damaged_;
};

Image read_stripes(Workflow& flow, Size size, Point damaged = {-1, -1}) {
  return flow.read(std::make_shared<Stripes>(size, damaged));
}

Index tasks_of(const Report& report, const std::string& codelet) {
  return report.operations.contains(codelet) ? report.operations.at(codelet).tasks : 0;
}

TEST(Execution, AChainOfPointsAndStencilsIsOneTaskPerTile) {
  Workflow flow;
  flow.collect(open(invert(read_stripes(flow, {300, 200}) + 1), square(2)) > 9);
  const Report report = run_workflow(flow, {.tile = 100});
  EXPECT_THAT(report.operations,
              testing::ElementsAre(testing::Key("add-number+invert+erode+dilate+threshold"),
                                   testing::Key("collect"), testing::Key("pack edges"),
                                   testing::Key("read")));
  EXPECT_EQ(tasks_of(report, "add-number+invert+erode+dilate+threshold"), 6);
  EXPECT_EQ(report.decodes, 6);
  EXPECT_EQ(report.tiles, 6);
  EXPECT_EQ(std::ssize(report.ranks), runtime().ranks());
  for (const RankReport& rank : report.ranks) EXPECT_GT(rank.total().tasks, 0);
}

TEST(Execution, WhatALaterPhaseNeedsIsComputedFromTheFirstRead) {
  Workflow flow;
  const Image image = read_stripes(flow, {200, 200});
  flow.collect(fill_holes(image > 50) & (image < 220));
  EXPECT_EQ(run_workflow(flow, {.tile = 100}).decodes, 4);
}

TEST(Execution, OnlyTheTilesUnderACropAreComputed) {
  Workflow flow;
  flow.collect(crop(invert(read_stripes(flow, {1000, 1000})), Box::at({150, 110}, {80, 50})));
  EXPECT_EQ(run_workflow(flow, {.tile = 100}).decodes, 2);
}

TEST(Execution, EmptyTilesAreNeverReadButCanBeEnclosed) {
  const Size size{90, 90};
  const Raster ring = plain::make_mask(
      {9, 9}, [](Point at) { return std::max(std::abs(at.x - 4), std::abs(at.y - 4)) == 3; });
  Workflow flow;
  const Image image = keep_where(read_stripes(flow, size), flow.read(memory_source(ring)));
  const auto filled = flow.collect(fill_holes(reconstruct(image, image) > 0));
  const Report report = run_workflow(flow, {.tile = 10});
  EXPECT_TRUE(same_pixels(filled.get(), plain::make_mask(size, [](Point at) {
                            return std::min(at.x, at.y) >= 10 && std::max(at.x, at.y) < 80;
                          })));
  EXPECT_EQ(report.tiles_skipped, 81 - 24);
  EXPECT_EQ(report.decodes, 24);
  for (const char* codelet : {"reconstruct", "threshold", "fill-holes"}) {
    EXPECT_EQ(tasks_of(report, codelet), 24) << codelet;
  }
}

TEST(Execution, AConstantIsNotAssumedWhereTheBorderChangesIt) {
  const Operation left_neighbour({
      .name = "left-neighbour",
      .inputs = {{"image"}},
      .build =
          [](const Call& call) {
            return call.emit(Stencil{
                grey_format, {1, 0}, {BorderRule::constant, 99}, [](const KernelCall& pixels) {
                  for_each_row(pixels.output, [&](Index y, Index) {
                    std::copy_n(pixels.inputs[0].row<std::uint8_t>(y) - 1, pixels.output.width(),
                                pixels.output.row<std::uint8_t>(y));
                  });
                }});
          },
  });
  Workflow flow;
  const Image empty = keep_where(read_stripes(flow, {30, 30}),
                                 flow.read(memory_source(Raster({1, 1}, binary_format))), 5);
  const auto shifted = flow.collect(Image(left_neighbour({empty})));
  run_workflow(flow, {.tile = 10});
  EXPECT_TRUE(same_pixels(shifted.get(), plain::make({30, 30}, grey_format, [](Point at, int) {
                            return at.x == 0 ? 99 : 5;
                          })));
}

constexpr Size beyond_the_budget{12000, 10000};

TEST(Execution, AStreamingWorkflowFreesItsTilesAndSpillsNothing) {
  Workflow flow;
  const auto counts = flow.collect(histogram(invert(read_stripes(flow, beyond_the_budget))));
  EXPECT_EQ(run_workflow(flow, {.tile = 256}).spilled_bytes(), 0);
  EXPECT_EQ(counts.get()[55], beyond_the_budget.pixels() / 2);
}

TEST(Execution, WhatOutlivesAPhaseSpillsAndComesBack) {
  Workflow flow;
  const Image image = read_stripes(flow, beyond_the_budget);
  const auto counts = flow.collect(histogram(h_maxima(image, 50)));
  // A GPU would have room for it all.
  EXPECT_GT(runtime().run(flow, {.tile = 512, .devices = Devices::cpu}).spilled_bytes(),
            beyond_the_budget.pixels() / 2);
  EXPECT_EQ(counts.get()[150], beyond_the_budget.pixels() / 2);
  EXPECT_EQ(counts.get()[10], beyond_the_budget.pixels() / 2);
}

TEST(Execution, TilesThatExceedTheBudgetAreRefusedAtOnce) {
  Workflow flow;
  flow.collect(histogram(read_stripes(flow, beyond_the_budget)));
  EXPECT_THAT(error_of<UsageError>([&] { run_workflow(flow, {.tile = 8192}); }),
              HasSubstr("the budget is 24 MiB"));
}

TEST(Execution, AFailureReachesEveryRankAndLeavesTheRuntimeUsable) {
  for_each_case(20, [](Case& trial) {
    Workflow flow;
    const Point damaged{trial.between(0, trial.size.width - 1),
                        trial.between(0, trial.size.height - 1)};
    const Image image = read_stripes(flow, trial.size, damaged);
    const std::vector<Image> results{open(image, octagon(3)), h_maxima(image, 5),
                                     label(split_touching(image > 50)), resize_by_area(image, 2, 2),
                                     image > quantile(image, 0.5)};
    flow.collect(results[trial.between(0, std::ssize(results) - 1)]);
    EXPECT_EQ(error_of<Error>([&] { run_workflow(flow, {.tile = trial.tile}); }),
              "the damaged pixel");

    Raster mask = trial.mask();
    const Image next = trial.input(mask);
    trial.expect(label(next), plain::label(mask, Connectivity::eight));
  });
}

TEST(Execution, AFailureInAUsersOperationWritesNothingAndLeavesTheRuntimeUsable) {
  const Operation picky =
      point_operation<std::uint8_t, std::uint8_t>("picky", [](std::uint8_t value) -> std::uint8_t {
        if (value == 1) throw std::out_of_range("no ones");
        if (value == 2) throw 2;  // NOLINT(misc-throw-by-value-catch-by-reference)
        return value;
      });
  const std::filesystem::path folder = runtime().from_first_rank(
      std::filesystem::temp_directory_path() / ("picky-" + std::to_string(std::random_device{}())));
  runtime().on_first_rank([&] { create_directory(folder); });
  for (const auto& [value, message] : std::map<int, std::string>{
           {1, "no ones"}, {2, "not a std::exception"}, {3, "nothing was thrown"}}) {
    runtime().on_first_rank([&] { EXPECT_TRUE(is_empty(folder)); });
    Raster pixels({90, 70}, grey_format);
    pixels.set({80, 60}, value);
    Workflow flow;
    flow.write(picky(flow.read(memory_source(pixels))), folder / "out.tif");
    EXPECT_THAT(error_of<Error>([&] { run_workflow(flow, {.tile = 16}); }), HasSubstr(message));
  }
  runtime().on_first_rank([&] { EXPECT_EQ(remove_all(folder), 2); });
}

TEST(Execution, AFailureOnOneRankOutsideARunReachesAll) {
  const auto fail_on_last = [] {
    if (runtime().rank() == runtime().ranks() - 1) throw UsageError("only here");
  };
  EXPECT_EQ(error_of<UsageError>([&] { runtime().on_every_rank(fail_on_last); }), "only here");
}

TEST(Execution, RanksThatBuildDifferentWorkflowsAreTold) {
  if (runtime().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  Workflow flow;
  flow.collect(read_stripes(flow, {10, 10}) > runtime().rank());
  EXPECT_THAT(error_of<UsageError>([&] { run_workflow(flow); }), HasSubstr("different workflows"));
}

TEST(Execution, ProgressRisesToTheEndOnTheFirstRank) {
  Workflow flow;
  flow.collect(label(fill_holes(read_stripes(flow, {100, 100}) > 50)));
  std::vector<double> shares;
  run_workflow(flow, {.tile = 20, .progress = [&](double share) { shares.push_back(share); }});
  ASSERT_EQ(shares.empty(), runtime().rank() != 0);
  if (shares.empty()) return;
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  EXPECT_LT(shares.front(), 0.1);
  EXPECT_NEAR(shares.back(), 1, 1e-6);
}

}  // namespace
}  // namespace tilewave::test
