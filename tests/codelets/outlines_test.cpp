#include "support/cases.hpp"
#include "tilewave/codelets/outlines/star.hpp"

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

TEST(FitOutlines, ABatchEqualsEachAloneEvenAtTheBorder) {
  for_each_case(12, [](Case& trial) {
    const Size size{trial.between(1, 160), trial.between(1, 160)};
    const Raster noise =
        plain::make(size, grey_format, [&](Point, int) { return trial.between(0, 255); });
    const detail::StarGeometry geometry(trial.one_of({0.05, 0.4, 1.0, 1.55, 2.0}));
    std::vector<Point> centres(32, {size.width / 2, size.height / 2});
    for (int more = 0; more < 45; ++more)
      centres.push_back({trial.between(0, size.width - 1), trial.between(0, size.height - 1)});
    std::vector<detail::Outline> outlines(centres.size());
    detail::cpu::fit_outlines(noise.view(), geometry.rays(), centres, outlines);

    detail::OutlineFitter<1> fitter{};
    for (std::size_t index = 0; index < centres.size(); ++index) {
      detail::Outline alone{};
      fitter.fit(noise.view(), geometry.rays(), {&centres[index], 1}, &alone);
      EXPECT_EQ(outlines[index].radii, alone.radii);
      EXPECT_EQ(outlines[index].levels, alone.levels);
      EXPECT_EQ(outlines[index].slopes, alone.slopes);
    }
  });
}

/// The sharpest edge gives the highest total, and the paths around it the lowest.
TEST(FitOutlines, FollowsADiscOfTheGreatestContrastAtAnyRadius) {
  const detail::StarGeometry geometry(1);
  const Point centre{40, 40};
  for (int radius = 3; radius < detail::farthest_radius; ++radius) {
    const Raster disc = plain::make({81, 81}, grey_format, [&](Point at, int) {
      return std::hypot(at.x - centre.x, at.y - centre.y) <= radius ? 255 : 0;
    });
    detail::Outline outline{};
    detail::cpu::fit_outlines(disc.view(), geometry.rays(), {&centre, 1}, {&outline, 1});
    for (const int found : outline.radii) EXPECT_NEAR(found, radius, 1);
  }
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
