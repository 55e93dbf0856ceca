#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using Solve = std::function<Raster(const Raster&, const Raster&)>;

/// Solves each tile's zone as an image of its own.
Raster tile_by_tile(const Case& trial, const Raster& first, const Raster& second,
                    const Solve& solve) {
  Raster result(trial.size, first.format());
  for (const Point corner : plain::pixels_of(trial.size)) {
    if (corner.x % trial.tile != 0 || corner.y % trial.tile != 0) continue;
    const Box tile = Box::at(corner, {trial.tile, trial.tile});
    const Box zone = intersection(tile.grown({*trial.ghost, *trial.ghost}), Box::of(trial.size));
    const auto cut = [&](const Raster& whole) {
      return plain::make(zone.size(), whole.format(),
                         [&](Point at, int) { return whole.get(zone.begin + at); });
    };
    const Raster solved = solve(cut(first), cut(second));
    copy_pixels(solved.view().placed_at(zone.begin), result.view(), tile);
  }
  return result;
}

TEST(Ghost, EachTileIsSolvedWithinItsZone) {
  for_each_case(
      33,
      [](Case& trial) {
        trial.ghost = trial.one_of<Index>({0, 1, 3, 9});
        const Connectivity connectivity = trial.connectivity();
        Raster mask = trial.mask();
        Raster seeds =
            plain::make_mask(trial.size, [&](Point) { return trial.between(0, 80) == 0; });
        Raster high = trial.image({trial.numeric_type()});
        Raster low = trial.image(high.format());
        const Image image = trial.input(mask, trial.one_of({0, 1}));
        const Image seeded =
            select_seeded(image, trial.input(seeds, trial.one_of({0, 1})), connectivity);
        const Image spread = reconstruct(trial.input(low, 7),
                                         trial.input(high, trial.one_of({0, 7, 9})), connectivity);
        const auto expect = [&](const Image& result, const Raster& a, const Raster& b,
                                const Solve& solve) {
          trial.expect(result, tile_by_tile(trial, a, b, solve));
        };
        expect(spread, low, high, [&](const Raster& a, const Raster& b) {
          return plain::reconstruct(a, b, connectivity);
        });
        expect(seeded, mask, seeds, [&](const Raster& a, const Raster& b) {
          return plain::select_seeded(a, b, connectivity);
        });
        expect(fill_holes(image, connectivity), mask, mask,
               [&](const Raster& a, const Raster&) { return plain::fill_holes(a, connectivity); });
        expect(filter_by_area(image, {5, 90}, connectivity), mask, mask,
               [&](const Raster& a, const Raster&) {
                 return plain::nonzero(plain::label_by_area(a, 5, 90, connectivity));
               });
      },
      70);
}

TEST(Ghost, TakesOnePass) {
  Workflow flow;
  const Image dark = invert(channel(flow.read(synthetic_slide({300, 300}, 1)), 0));
  flow.collect(fill_holes(h_maxima(dark, 30) > 60));
  EXPECT_THAT(flow.to_dot(), testing::HasSubstr("phase 2"));
  EXPECT_THAT(flow.to_dot({.ghost = 20}), testing::Not(testing::HasSubstr("phase 1")));
  EXPECT_EQ(run_workflow(flow, {.tile = 100, .ghost = 20}).wavefront_rounds, 0);
  EXPECT_THAT(error_of<UsageError>([&] { run_workflow(flow, {.ghost = -1}); }),
              testing::HasSubstr("from 0 to 4096"));
}

}  // namespace
}  // namespace tilewave::test
