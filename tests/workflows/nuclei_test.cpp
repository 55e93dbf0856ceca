#include "support/cases.hpp"

namespace tilewave::test {
namespace {

constexpr Connectivity eight = Connectivity::eight;

Raster plain_mask(const Raster& rgb) {
  const Size size = rgb.size();
  const auto where = [size](const std::function<bool(Point)>& test) {
    return plain::make_mask(size, test);
  };
  const Raster red_cells = plain::select_seeded(
      where([&](Point at) { return rgb.get(at, 0) > 4 * rgb.get(at, 1); }),
      where([&](Point at) { return rgb.get(at, 0) > 5 * rgb.get(at, 1); }), eight);
  const Raster dark =
      plain::make(size, grey_format, [&](Point at, int) { return 255 - rgb.get(at, 0); });
  const Raster background =
      plain::reconstruct(plain::dilate(plain::erode(dark, 9, 14), 9, 14), dark, eight);
  const auto above = [&](double level) {
    return where([&](Point at) { return dark.get(at) - background.get(at) > level; });
  };
  const Raster seeds = plain::nonzero(
      plain::label_by_area(plain::fill_holes(above(80), Connectivity::four), 11, 1000, eight));
  const Raster seeded = plain::select_seeded(above(45), seeds, eight);
  const Raster candidates = where([&](Point at) {
    return seeded.get(at) != 0 && !(red_cells.get(at) != 0 && rgb.get(at, 0) > rgb.get(at, 2));
  });
  const Raster smooth =
      plain::dilate(plain::erode(plain::fill_holes(candidates, Connectivity::four), 1, 1), 1, 1);
  return plain::dilate(plain::nonzero(plain::label_by_area(smooth, 30, size.pixels() + 1, eight)),
                       1, 1);
}

TEST(Nuclei, TheRecipeMatchesPlainVersionWithAndWithoutEmptyTiles) {
  for_each_case(4, [masked = false](Case& trial) mutable {
    trial.size = {200, 160};
    trial.tile = trial.one_of<Index>({24, 50});
    Raster rgb(trial.size, rgb_format);
    Scratch scratch;
    synthetic_slide({2000, 2000}, trial.between(1, 99))
        ->read(0, rgb.view().placed_at({900, 900}), scratch);
    masked = !masked;
    const Raster cells =
        plain::make_mask({4, 3}, [&](Point at) { return !masked || (at.x + 2 * at.y) % 4 != 3; });

    const Image tissue = trial.flow.read(memory_source(cells));
    const Segmentation found = segment_morphologically(
        keep_where(trial.flow.read(memory_source(rgb)), tissue, 255), {}, tissue);
    const Raster mask = plain::keep_where(plain_mask(plain::keep_where(rgb, cells, 255)), cells, 0);
    EXPECT_GT(plain::regions(mask, eight).size(), 4);
    trial.expect(found.mask, mask);
    trial.expect(label(found.nuclei),
                 plain::label_by_area(plain::split_touching(mask, 1), 21, 1000, eight));
  });
}

Raster tissue_in(const std::function<double(Point, int)>& overview) {
  Workflow flow;
  const auto tissue = flow.collect(
      tissue_mask(flow.read(memory_source(plain::make({40, 30}, rgb_format, overview)))));
  run_workflow(flow, {.tile = 16});
  return tissue.get();
}

TEST(TissueMask, KeepsPaleTissueAndItsEdge) {
  const Raster found =
      tissue_in([](Point at, int channel) { return at.x < 10 && channel == 1 ? 230 : 243; });
  EXPECT_TRUE(same_pixels(found, plain::make_mask({40, 30}, [](Point at) { return at.x < 12; })));
}

TEST(TissueMask, LeavesOutPenAndDustButKeepsASpeckOfTissue) {
  using Colour = std::array<double, 3>;
  for (const Colour& mark :
       {Colour{60, 150, 120}, {30, 60, 190}, {210, 30, 45}, {35, 30, 35}, {170, 170, 170}}) {
    const Raster found = tissue_in([&](Point at, int channel) {
      if (at == Point{30, 15}) return Colour{225, 205, 230}.at(channel);
      return at.x >= 5 && at.x < 14 ? mark.at(channel) : 243;
    });
    EXPECT_EQ(found.get({30, 15}), 1) << mark[0];
    EXPECT_TRUE(
        same_pixels(plain::make_mask({20, 30}, [&](Point at) { return found.get(at) != 0; }),
                    Raster({20, 30}, binary_format)))
        << mark[0];
  }
}

TEST(TissueMask, KeepsDenseAndImmunostainedTissue) {
  using Colour = std::array<double, 3>;
  for (const Colour& stain :
       {Colour{70, 45, 105}, {150, 180, 220}, {95, 60, 35}, {235, 130, 160}}) {
    const Raster found =
        tissue_in([&](Point at, int channel) { return at.x < 20 ? stain.at(channel) : 243; });
    EXPECT_TRUE(same_pixels(found, plain::make_mask({40, 30}, [](Point at) { return at.x < 22; })))
        << stain[0];
  }
}

TEST(TissueMask, TellsAllGlassFromAllTissue) {
  const Raster glass = tissue_in([](Point at, int) { return 238 + static_cast<double>(at.x % 4); });
  const Raster tissue = tissue_in([](Point, int channel) { return channel == 1 ? 150 : 220; });
  EXPECT_TRUE(same_pixels(glass, plain::make_mask({40, 30}, [](Point) { return false; })));
  EXPECT_TRUE(same_pixels(tissue, plain::make_mask({40, 30}, [](Point) { return true; })));
}

}  // namespace
}  // namespace tilewave::test
