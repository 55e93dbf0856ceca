#include "support/cases.hpp"

namespace tilewave::test {
namespace {

TEST(Reconstruct, MatchesPlainVersion) {
  for_each_case(
      60,
      [](Case& trial) {
        const PixelFormat format{trial.between(0, 9) == 0 ? SampleType::binary
                                                          : trial.numeric_type()};
        const Connectivity connectivity = trial.connectivity();
        Raster mask = trial.image(format);
        Raster marker = trial.image(format);
        if (trial.between(0, 2) > 0) {
          marker = plain::make(trial.size, format, [&](Point at, int) {
            return at == Point{} || trial.between(0, 2000) == 0 ? 200 : 0;
          });
        }
        const Image from = trial.input(marker, trial.one_of({0, 100}));
        const Image under = trial.input(mask, trial.one_of({0, 100}));
        trial.expect(reconstruct(from, under, connectivity),
                     plain::reconstruct(marker, mask, connectivity));
      },
      90);
}

TEST(Reconstruct, HMaximaMatchesPlainVersion) {
  for_each_case(
      20,
      [](Case& trial) {
        Raster pixels = trial.image({trial.numeric_type()});
        const Image image = trial.input(pixels, 30);
        const Connectivity connectivity = trial.connectivity();
        const Raster lowered = plain::make(trial.size, pixels.format(),
                                           [&](Point at, int) { return pixels.get(at) - 12; });
        trial.expect(h_maxima(image, 12, connectivity),
                     plain::reconstruct(lowered, pixels, connectivity));
      },
      90);
}

/// A GPU cuts a tile into squares, which must wake each other.
TEST(Reconstruct, CrossesALargeTileInEveryDirection) {
  for_each_case(24, [](Case& trial) {
    trial.size = {trial.between(129, 230), trial.between(129, 200)};
    trial.tile = trial.one_of<Index>({130, 1000});
    const Connectivity connectivity = trial.connectivity();
    // Just dense enough for paths to wind all over the image.
    const Index density = connectivity == Connectivity::four ? 63 : 45;
    const Raster open =
        plain::make_mask(trial.size, [&](Point) { return trial.between(0, 99) < density; });
    const Raster seeds =
        plain::make_mask(trial.size, [&](Point) { return trial.between(0, 6000) == 0; });
    const PixelFormat format{trial.numeric_type()};
    const auto shaded = [&](const Raster& mask) {
      return plain::make(trial.size, format, [&](Point at, int) { return 90 * mask.get(at); });
    };
    trial.expect(reconstruct(trial.flow.read(memory_source(shaded(seeds))),
                             trial.flow.read(memory_source(shaded(open))), connectivity),
                 shaded(plain::select_seeded(open, seeds, connectivity)));
  });
}

TEST(Reconstruct, FollowsASpiralThroughEveryTileManyTimes) {
  const Size size{96, 96};
  const Raster path = spiral(size);
  for (const PixelFormat format : {grey_format, PixelFormat{SampleType::float32}}) {
    const Raster mask =
        plain::make(size, format, [&](Point at, int) { return 200 * path.get(at); });
    Raster marker(size, format);
    marker.set({0, 0}, 255);
    Workflow flow;
    const auto result =
        flow.collect(reconstruct(flow.read(memory_source(marker)), flow.read(memory_source(mask))));
    const Report report = run_workflow(flow, {.tile = 32});
    EXPECT_TRUE(same_pixels(result.get(), mask));
    EXPECT_GT(report.wavefront_rounds, 100);
    // The front is in one tile at a time, so no other may be solved again.
    EXPECT_LE(report.operations.at("reconstruct: resume").tasks, report.wavefront_rounds + 20);
  }
}

TEST(Reconstruct, NothingSpreadsThroughNan) {
  const PixelFormat format{SampleType::float32};
  const Raster mask =
      plain::make({12, 6}, format, [](Point at, int) { return at.x == 4 ? NAN : 9; });
  const Raster marker =
      plain::make({12, 6}, format, [](Point at, int) { return at.x == 0 ? 5 : 1; });
  for (const Index tile : {4, 5, 100}) {
    Workflow flow;
    const auto result =
        flow.collect(reconstruct(flow.read(memory_source(marker)), flow.read(memory_source(mask))));
    run_workflow(flow, {.tile = tile});
    EXPECT_EQ(result.get().get({3, 5}), 5);
    EXPECT_EQ(result.get().get({5, 5}), 1);
  }
}

}  // namespace
}  // namespace tilewave::test
