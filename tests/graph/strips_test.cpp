// A core takes a large tile in strips. The other trials' tiles are too small for that.

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

TEST(Strips, GiveWhatSmallTilesDo) {
  for_each_case(8, [](Case& trial) {
    trial.size = trial.one_of<Size>({{1100, 290}, {700, 420}, {70, 180, 5}});
    const Border border{trial.one_of({BorderRule::constant, BorderRule::nearest,
                                      BorderRule::reflect, BorderRule::mirror}),
                        9};
    Raster pixels = plain::make(trial.size, {trial.numeric_type()}, [&](Point, int) {
      return static_cast<double>(trial.between(0, 200));
    });
    const Image image = trial.input(pixels);
    const Image smooth = gaussian(image, 0.3, border);
    const auto grey = trial.output(median(smooth + 3, square(1), border) - image);
    const auto mask = trial.output(erode(smooth > 40, square(1), border) & (image < 190));

    run_workflow(trial.flow, {.tile = 50});
    const Raster expected_grey = grey();
    const Raster expected_mask = mask();
    run_workflow(trial.flow, {.tile = trial.one_of<Index>({256, 1024})});
    EXPECT_TRUE(same_pixels(grey(), expected_grey));
    EXPECT_TRUE(same_pixels(mask(), expected_mask));
    trial.flow = {};
  });
}

}  // namespace
}  // namespace tilewave::test
