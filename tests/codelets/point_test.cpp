#include "support/cases.hpp"

namespace tilewave::test {
namespace {

TEST(Point, ColourMatchesPlainVersion) {
  for_each_case(20, [](Case& trial) {
    Raster rgb = trial.image(rgb_format);
    Raster other = trial.image({trial.numeric_type(), 4});
    const Image colours = trial.input(rgb, 255);
    const Image four = trial.input(other);
    for (int index = 0; index < 3; ++index) {
      trial.expect(
          channel(colours, index),
          plain::make(trial.size, grey_format, [&](Point at, int) { return rgb.get(at, index); }));
    }
    trial.expect(channel(four, 3), plain::make(trial.size, {other.format().type},
                                               [&](Point at, int) { return other.get(at, 3); }));
    trial.expect(grey(colours), plain::make(trial.size, grey_format, [&](Point at, int) {
                   return (77 * rgb.get(at, 0) + 150 * rgb.get(at, 1) + 29 * rgb.get(at, 2)) / 256;
                 }));
  });
}

TEST(Point, ArithmeticMatchesPlainVersion) {
  for_each_case(30, [](Case& trial) {
    trial.size.depth = trial.one_of<Index>({1, 1, 3});
    const PixelFormat format{trial.numeric_type(), trial.one_of({1, 3})};
    Raster a = trial.image(format);
    Raster b = trial.image(format);
    const Image first = trial.input(a);
    const Image second = trial.input(b, 9);
    const double amount = trial.one_of({-300.0, -7.5, 0.0, 0.5, 40.0, 1e10});
    const double mirror = format.type == SampleType::float32
                              ? 0
                              : lowest_value(format.type) + highest_value(format.type);
    const auto expect = [&](const Image& result,
                            const std::function<double(double, double)>& rule) {
      trial.expect(result, plain::make(trial.size, format, [&](Point at, int channel) {
                     return rule(a.get(at, channel), b.get(at, channel));
                   }));
    };
    expect(first - second, std::minus<>());
    expect(minimum(first, second), [](double x, double y) { return std::min(x, y); });
    expect(first + amount, [&](double x, double) { return x + amount; });
    expect(invert(first), [&](double x, double) { return mirror - x; });
  });
}

TEST(Point, TestsAndLogicMatchPlainVersion) {
  for_each_case(40, [](Case& trial) {
    Raster a = trial.image({trial.numeric_type()});
    Raster b = trial.image(a.format());
    const Image first = trial.input(a);
    const Image second = trial.input(b, 20);
    const double level = trial.one_of({-1.0, 0.0, 2.5, 150.0, 255.0, 256.0, double{INFINITY}});
    const int factor = trial.one_of({1, 4, 255});
    const auto expect = [&](const Image& result, const std::function<bool(double, double)>& rule) {
      trial.expect(result, plain::make_mask(trial.size,
                                            [&](Point at) { return rule(a.get(at), b.get(at)); }));
    };
    expect(first > level, [&](double x, double) { return x > level; });
    expect(first >= level, [&](double x, double) { return x >= level; });
    expect(first < level, [&](double x, double) { return x < level; });
    expect(first <= level, [&](double x, double) { return x <= level; });
    expect(first == level, [&](double x, double) { return x == level; });
    expect(first != level, [&](double x, double) { return x != level; });
    expect(exceeds(first, second, factor), [&](double x, double y) { return x > factor * y; });
    expect(((first > 1) & ~(second > 1)) | (first > second),
           [](double x, double y) { return (x > 1 && y <= 1) || x > y; });
  });
}

TEST(Point, NanPassesOnlyTheTestForInequality) {
  Workflow flow;
  const Image nan = flow.read(
      memory_source(plain::make({3, 1}, {SampleType::float32}, [](Point, int) { return NAN; })));
  const auto ordered = flow.collect((nan > 0) | (nan <= 0) | (nan == 0));
  const auto unequal = flow.collect(nan != 0);
  run_workflow(flow);
  EXPECT_EQ(ordered.get().get({1, 0}), 0);
  EXPECT_EQ(unequal.get().get({1, 0}), 1);
}

TEST(Statistics, MatchPlainVersionAndFeedLaterNodes) {
  for_each_case(20, [](Case& trial) {
    trial.size.depth = trial.one_of<Index>({1, 1, 5});
    Raster pixels = trial.image(grey_format);
    const Image image = trial.input(pixels, 77);
    std::vector<double> counts(256);
    std::vector<double> sorted;
    for (const Point at : plain::pixels_of(trial.size)) {
      ++counts[static_cast<std::size_t>(sorted.emplace_back(pixels.get(at)))];
    }
    std::sort(sorted.begin(), sorted.end());
    const double median = sorted[(sorted.size() - 1) / 2];

    std::vector<double> pairs(128);
    for (std::size_t value = 0; value < counts.size(); ++value) pairs[value / 2] += counts[value];

    const auto found = trial.flow.collect(histogram(image));
    const auto coarse = trial.flow.collect(histogram(image, {.count = 128}));
    trial.expect(image > quantile(image, 0.5),
                 plain::make_mask(trial.size, [&](Point at) { return pixels.get(at) > median; }));
    trial.run();
    EXPECT_EQ(found.get(), counts);
    EXPECT_EQ(coarse.get(), pairs);
  });
}

}  // namespace
}  // namespace tilewave::test
