#include "support/cases.hpp"

#include <hwy/targets.h>

#include "support/fenced_image.hpp"

namespace tilewave::test {
namespace {

/// Lets the kernels use one of the instruction sets that this processor has.
std::string choose_instruction_set(int turn) {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const std::int64_t target = targets[turn % targets.size()];
  hwy::SetSupportedTargetsForTest(target);
  return hwy::TargetName(target);
}

std::uint64_t series() {
  const char* seed = std::getenv("TILEWAVE_TEST_SEED");
  return seed != nullptr ? std::stoull(seed) : 1;
}

class CopyingSource final : public ImageSource {
 public:
  explicit CopyingSource(SourcePtr source)
      : ImageSource(source->info()), source_(std::move(source)) {}

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    return source_->read(level, pixels, scratch);
  }

 private:
  SourcePtr source_;
};

}  // namespace

SourcePtr source_in_tiles(Raster pixels) {
  return std::make_shared<CopyingSource>(memory_source(std::move(pixels)));
}

Case::Case(int number, Index longest_side)
    : decomposition(static_cast<Decomposition>(number % 3)),
      number_(number),
      is_lent_(number % 5 < 2),
      random_(series() * 100000 + number) {
  const auto side = [&] { return between(0, 5) == 0 ? between(1, 4) : between(5, longest_side); };
  size = {side(), side()};
  tile = one_of<Index>({4, 7, 16, 33, 64, 70, 1000});
  while (size.pixels() / (tile * tile) > 120) tile += 3;
  partitioner_ = static_cast<Partitioner>(number % 7);
  description = "case " + std::to_string(number) + ": " + to_string(size) + " in tiles of " +
                std::to_string(tile) + " with " + choose_instruction_set(number) + ", " +
                to_string(partitioner_) + " and " + to_string(decomposition);
}

Index Case::between(Index lowest, Index highest) {
  return lowest + static_cast<Index>(random_() % static_cast<std::uint64_t>(highest - lowest + 1));
}

SampleType Case::numeric_type() {
  return one_of({SampleType::uint8, SampleType::uint8, SampleType::uint8, SampleType::uint16,
                 SampleType::int16, SampleType::int32, SampleType::float32});
}

Raster Case::mask() {
  const int kind = number_++ % 11;
  if (kind < 2) return plain::make_mask(size, [kind](Point) { return kind == 1; });
  if (kind == 2) return spiral(size);
  if (kind == 3) return plain::make_mask(size, [](Point at) { return (at.x + at.y) % 2 == 0; });
  if (kind < 7) {
    const Index density = between(20, 90);
    return plain::make_mask(size, [&](Point) { return between(0, 99) < density; });
  }
  Raster discs(size, binary_format);
  for (Index count = between(1, 14); count > 0; --count) {
    const Point centre{between(0, size.width), between(0, size.height)};
    const Index outer = between(2, kind == 7 ? 70 : 20);
    const Index inner = kind == 8 ? outer - 2 : 0;
    for (const Point at : plain::pixels_of(size)) {
      const Point offset = at - centre;
      const Index squared = offset.x * offset.x + offset.y * offset.y;
      if (squared <= outer * outer && squared >= inner * inner) discs.set(at, 1);
    }
  }
  return discs;
}

Raster Case::image(PixelFormat format) {
  if (format.is_binary()) return mask();
  const auto lowest = static_cast<Index>(std::max(lowest_value(format.type), double{INT32_MIN}));
  const auto highest = static_cast<Index>(std::min(highest_value(format.type), double{INT32_MAX}));
  if (between(0, 2) == 0) {
    return plain::make(size, format, [&](Point, int) {
      return static_cast<double>(between(0, 9) == 0 ? one_of({lowest, highest})
                                                    : between(lowest, highest));
    });
  }
  const Raster shape = mask();
  const auto noise = one_of<Index>({0, 3, 60});
  return plain::make(size, format, [&](Point at, int) {
    return 150 * shape.get(at) + static_cast<double>(between(0, noise));
  });
}

Image Case::input(Raster& pixels, double fill) {
  Image image =
      flow.read(is_lent_ ? FencedImage::source(pixels, number_) : source_in_tiles(pixels));
  if (size.depth > 1 || between(0, 2) > 0) return image;
  const Raster cells =
      plain::make_mask({between(1, 5), between(1, 5)}, [&](Point) { return between(0, 1) == 0; });
  pixels = plain::keep_where(pixels, cells, fill);
  return keep_where(image, flow.read(memory_source(cells)), fill);
}

std::function<Raster()> Case::output(const Image& image) {
  if (!is_lent_) return [result = flow.collect(image)] { return result.get(); };
  const auto target = std::make_shared<FencedImage>(image.size(), image.format(), number_);
  flow.collect_into(image, target->view());
  return [target] { return target->take_pixels(); };
}

void Case::expect(const Image& tiled, Raster plain, double tolerance) {
  expectations_.push_back({output(tiled), std::move(plain), tolerance});
}

void Case::run() {
  run_workflow(
      flow,
      {.tile = tile, .partitioner = partitioner_, .ghost = ghost, .decomposition = decomposition});
  for (std::size_t index = 0; index < expectations_.size(); ++index) {
    const Expectation& expected = expectations_[index];
    EXPECT_TRUE(same_pixels(expected.tiled(), expected.plain, expected.tolerance))
        << "result " << index;
  }
  expectations_.clear();
  flow = {};
}

void for_each_case(int count, const std::function<void(Case&)>& property, Index longest_side) {
  const char* most = std::getenv("TILEWAVE_TEST_CASES");
  const auto step = static_cast<int>(most != nullptr ? divide_up(count, std::stoi(most)) : 1);
  for (int number = step - 1; number < count && !testing::Test::HasFailure(); number += step) {
    Case trial(number, longest_side);
    SCOPED_TRACE(trial.description);
    property(trial);
    trial.run();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Raster spiral(Size size) {
  Raster path(size, binary_format);
  const auto is_set = [&](Point at) { return plain::is_inside(at, size) && path.get(at) != 0; };
  Point at;
  Point step{1, 0};
  path.set(at, 1);
  for (int turns = 0; turns < 2;) {
    if (plain::is_inside(at + step, size) && !is_set(at + step) && !is_set(at + step + step)) {
      at = at + step;
      path.set(at, 1);
      turns = 0;
    } else {
      step = {-step.y, step.x};
      ++turns;
    }
  }
  return path;
}

testing::AssertionResult same_pixels(const Raster& actual, const Raster& expected,
                                     double tolerance) {
  if (actual.size() != expected.size() || actual.format() != expected.format()) {
    return testing::AssertionFailure()
           << to_string(actual.size()) << " of " << to_string(actual.format()) << ", not "
           << to_string(expected.size()) << " of " << to_string(expected.format());
  }
  for (const Point at : plain::pixels_of(actual.size())) {
    for (int channel = 0; channel < actual.format().channels; ++channel) {
      const double a = actual.get(at, channel);
      const double b = expected.get(at, channel);
      if (a == b || std::abs(a - b) <= tolerance) continue;
      return testing::AssertionFailure() << to_string(actual.format()) << " at " << at.x << ", "
                                         << at.y << ", " << at.z << " is " << a << ", not " << b;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace tilewave::test
