#include "support/cases.hpp"

namespace tilewave::test {
namespace {

TEST(Components, FillHolesMatchesPlainVersion) {
  for_each_case(44, [](Case& trial) {
    Raster mask = trial.mask();
    const Image image = trial.input(mask, trial.one_of({0, 1}));
    const Connectivity connectivity = trial.connectivity();
    trial.expect(fill_holes(image, connectivity), plain::fill_holes(mask, connectivity));
  });
}

TEST(Components, SelectionMatchesPlainVersion) {
  for_each_case(44, [](Case& trial) {
    Raster mask = trial.mask();
    Raster seeds = plain::make_mask(trial.size, [&](Point) { return trial.between(0, 500) == 0; });
    const Image image = trial.input(mask, trial.one_of({0, 1}));
    const Image seed_image = trial.input(seeds);
    const Connectivity connectivity = trial.connectivity();
    trial.expect(select_seeded(image, seed_image, connectivity),
                 plain::select_seeded(mask, seeds, connectivity));
  });
}

/// A GPU numbers words and runs in batches of 2048.
TEST(Components, ALargeTileMatchesPlainVersion) {
  for_each_case(3, [](Case& trial) {
    trial.size = {trial.between(193, 200), trial.between(520, 600)};
    trial.tile = 512 + trial.between(1, 7);
    const Raster mask =
        plain::make_mask(trial.size, [&](Point) { return trial.between(0, 1) == 0; });
    const Connectivity connectivity = trial.connectivity();
    trial.expect(fill_holes(trial.flow.read(memory_source(mask)), connectivity),
                 plain::fill_holes(mask, connectivity));
  });
}

TEST(Components, AreaFilterMatchesPlainVersion) {
  for_each_case(44, [](Case& trial) {
    Raster mask = trial.mask();
    const Image image = trial.input(mask, trial.one_of({0, 1}));
    const Connectivity connectivity = trial.connectivity();
    // Limits that are the areas of real components show whether each end is included.
    const std::vector<plain::Region> regions = plain::regions(mask, connectivity);
    const auto some_area = [&] {
      return std::ssize(regions[trial.between(0, std::ssize(regions) - 1)]);
    };
    const Index at_least = some_area();
    const Index below = std::max(at_least + 1, some_area());
    trial.expect(filter_by_area(image, {static_cast<double>(at_least), static_cast<double>(below)},
                                connectivity),
                 plain::nonzero(plain::label_by_area(mask, at_least, below, connectivity)));
  });
}

}  // namespace
}  // namespace tilewave::test
