#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::HasSubstr;

TEST(Iterate, GivesWhatALoopGives) {
  for_each_case(
      8,
      [](Case& trial) {
        Raster pixels = trial.image(trial.one_of({grey_format, binary_format}));
        const Image image = trial.input(pixels);
        const int times = trial.one_of({0, 1, 2, 5});
        trial.expect(
            iterate(image, times, [](const Image& last) { return dilate(last, square(1)); }),
            plain::dilate(pixels, times, 2 * times));
      },
      60);
}

TEST(Iterate, MakesAPassForEachRound) {
  Workflow flow;
  const Image start = flow.read(memory_source(Raster({20, 10}, {SampleType::int16, 1})));
  const auto result =
      flow.collect(iterate(start, most_rounds, [](const Image& last) { return last + 1; }));
  const Report report = run_workflow(flow, {.tile = 10});
  EXPECT_EQ(result.get().get({19, 9}), most_rounds);
  EXPECT_THAT(report.operations,
              testing::Contains(testing::Pair(HasSubstr("add"),
                                              testing::Field(&TimeSpent::tasks, 2 * most_rounds))));
}

TEST(Iterate, RefusesRoundsThatItCannotRepeat) {
  Workflow flow;
  const Image start = flow.read(memory_source(Raster({20, 10}, grey_format)));
  const auto refusal = [&](Index times, const std::function<Image(const Image&)>& round) {
    return error_of<UsageError>([&] { iterate(start, times, round); });
  };
  EXPECT_THAT(refusal(-1, std::identity()), HasSubstr("0 to 1000 rounds, not -1"));
  EXPECT_THAT(refusal(most_rounds + 1, std::identity()), HasSubstr("not 1001"));
  EXPECT_THAT(refusal(2, [](const Image& last) { return last > 0; }), HasSubstr("of binary"));
  EXPECT_THAT(refusal(2,
                      [](const Image& last) {
                        return crop(last, Box::of({3, 3}));
                      }),
              HasSubstr("gives 3 x 3"));
}

/// A user's own sweep: each pixel becomes twice the sum of those before it, plus that of those
/// after.
void weigh_line(const LineCall& call, Scratch& /*scratch*/) {
  const Index length = call.inputs[0].box.size().*extent_along(call.axis);
  for (Index line = 0; Point at : plain::pixels_of(call.across())) {
    Index& place = at.*coordinate_along(call.axis);
    const auto value = [&] { return call.inputs[0].row<std::uint8_t>(at.y, at.z)[at.x]; };
    double before = call.from_before != nullptr ? call.from_before[line] : 0;
    double after = call.from_after != nullptr ? call.from_after[line] : 0;
    for (place = 0; place < length; ++place) before += value();
    for (place = length - 1; place >= 0 && call.output.data != nullptr; --place) {
      before -= value();
      call.output.row<float>(at.y, at.z)[at.x] = static_cast<float>(2 * before + after);
      after += value();
    }
    if (call.carry != nullptr) call.carry[line] = call.output.data != nullptr ? after : before;
    ++line;
  }
}

Declaration sweep_along(const std::vector<Axis>& axes) {
  return {.name = "weigh-lines",
          .inputs = {{"image", {SampleType::uint8}, 1}},
          .build =
              [axes](const Call& call) {
                return call.emit(
                    LineSweep{{SampleType::float32, 1}, axes, 1, 1, weigh_line, weigh_line});
              },
          .is_unlisted = true};
}

TEST(LineSweep, SpansWholeLinesAlongAnyAxis) {
  for_each_case(18, [](Case& trial) {
    trial.size = {trial.between(1, 25), trial.between(1, 19), trial.one_of({1, 2, 14})};
    trial.tile = trial.between(4, 9);
    const Axis axis = trial.one_of({Axis::x, Axis::y, Axis::z});
    Raster pixels = trial.image(grey_format);
    const Image image = trial.input(pixels, 3);
    trial.expect(Operation(sweep_along({axis}))(image),
                 plain::make(trial.size, {SampleType::float32, 1}, [&](Point at, int) {
                   Index& place = at.*coordinate_along(axis);
                   const Index own = place;
                   double sum = 0;
                   for (place = 0; place < trial.size.*extent_along(axis); ++place) {
                     if (place != own) sum += (place < own ? 2 : 1) * pixels.get(at);
                   }
                   return sum;
                 }));
  });
}

TEST(LineSweep, MustBeDeclaredWhole) {
  Workflow flow;
  const Image image = flow.read(memory_source(Raster({5, 5}, grey_format)));
  EXPECT_THAT(error_of<UsageError>([&] { Operation(sweep_along({}))(image); }),
              HasSubstr("need an axis"));
  EXPECT_THAT(error_of<UsageError>([&] {
                Operation(sweep_along({Axis::x, Axis::y}))(image);
              }),
              HasSubstr("must combine"));
}

TEST(LineSweep, SendsOnlyEdgesInAMeshAndTilesInSlices) {
  if (runtime().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  constexpr Index side = 768;
  const auto bytes_sent = [](Decomposition decomposition) {
    Workflow flow;
    flow.collect(mean(diffuse(flow.read(memory_source(Raster({side, side}, grey_format))),
                              {.lambda = 1, .steps = 1})));
    const Report report = run_workflow(flow, {.tile = 256, .decomposition = decomposition});
    EXPECT_EQ(report.decomposition, decomposition);
    Index bytes = 0;
    for (const RankReport& rank : report.ranks) bytes += rank.bytes_sent;
    return bytes;
  };
  EXPECT_LT(bytes_sent(Decomposition::mesh), side * side);
  EXPECT_GT(bytes_sent(Decomposition::slice), 4 * side * side);
}

}  // namespace
}  // namespace tilewave::test
