#include "support/cases.hpp"

namespace tilewave::test {
namespace {

Raster labels_in_one_piece(const std::function<Objects(Workflow&)>& find) {
  Workflow flow;
  const auto labels = flow.collect(label(find(flow)));
  runtime().run(flow, {.tile = 4096, .devices = Devices::cpu});
  return labels.get();
}

/// Small stars, so that the halo is less than the image, among seeds that chain their rivalries.
TEST(OutlineNuclei, CrowdedSeedsGiveTheSameObjectsInTiles) {
  for_each_case(8, [](Case& trial) {
    trial.size = {trial.between(100, 170), trial.between(100, 170)};
    trial.tile = trial.one_of<Index>({16, 33, 64});
    const Raster noise =
        plain::make(trial.size, grey_format, [&](Point, int) { return trial.between(0, 255); });
    const Raster seeds =
        plain::make_mask(trial.size, [&](Point) { return trial.between(0, 19) == 0; });
    const OutlineOptions options{.largest_radius = trial.one_of({2.0, 4.0, 7.0}), .min_score = -10};
    const auto find = [&](Workflow& flow) {
      return outline_nuclei(gaussian(flow.read(memory_source(noise)), 1),
                            flow.read(memory_source(seeds)), options);
    };
    const Raster whole = labels_in_one_piece(find);
    const Raster renumbered = plain::label(whole, Connectivity::four);
    EXPECT_TRUE(same_pixels(whole, renumbered)) << "objects are connected, and in raster order";
    EXPECT_GT(plain::regions(whole, Connectivity::four).size(), 50);
    trial.expect(label(find(trial.flow)), whole);
  });
}

TEST(OutlineNuclei, SplitsTwoDiscsThatTouch) {
  const auto disc_at = [](Point at) {
    for (const int disc : {1, 2}) {
      if (std::hypot(at.x - 12 - 16 * disc, at.y - 30) <= 9) return disc;
    }
    return 0;
  };
  const Size size{70, 60};
  const Raster contrast = plain::make(
      size, grey_format, [&](Point at, int) { return disc_at(at) > 0 ? 130 : unstained_contrast; });
  const Raster seeds =
      plain::make_mask(size, [](Point at) { return at.y == 27 && (at.x == 26 || at.x == 47); });
  const Raster labels = labels_in_one_piece([&](Workflow& flow) {
    return outline_nuclei(gaussian(flow.read(memory_source(contrast)), 1),
                          flow.read(memory_source(seeds)));
  });
  const auto pixels = plain::pixels_of(size);
  const std::array own{0.0, labels.get({28, 30}), labels.get({44, 30})};
  EXPECT_EQ(own[1] + own[2], 3);
  EXPECT_LT(std::count_if(pixels.begin(), pixels.end(),
                          [&](Point at) { return labels.get(at) != own.at(disc_at(at)); }),
            90);
}

}  // namespace
}  // namespace tilewave::test
