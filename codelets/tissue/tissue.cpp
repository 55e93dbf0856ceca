#include "tilewave/codelets/tissue/tissue.hpp"

#include "tilewave/codelets/geometry/geometry.hpp"
#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/colour_map.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/tissue/classifier.hpp"
#include "tilewave/codelets/tissue/glass.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation glass_operation({
    .name = "glass of an overview",
    .inputs = {rgb_input()},
    .build = [](const Call& call) { return call.emit(Gather{estimate_glass}); },
    .is_unlisted = true,
});

TissueClassifier classifier_against(Statistics statistics) {
  const Glass glass = Glass::of(statistics[0]);
  const auto level = [&](int channel) { return saturate<int>(glass.colour.at(channel)); };
  return {{level(0), level(1), level(2)}, glass.is_seen ? 1 : 0};
}

const Operation classify_operation({
    .name = "stain or ink",
    .inputs = {rgb_input(), statistic_input("glass")},
    .cost = 6,
    .build = [](const Call& call) { return call.emit(colour_map(classifier_against)); },
    .is_unlisted = true,
});

/// Strokes of ink, and what looks faintly like it along them.
Image find_pen(const Image& ink) {
  constexpr double thinnest_stroke = 160;  // Micrometres.
  const std::optional<PerAxis> mpp = ink.info().mpp;
  const int radius = mpp ? std::clamp(saturate<int>(thinnest_stroke / 2 / mpp->x), 2, 50) : 2;
  Image pen = open(ink >= TissueClassifier::red_or_black, octagon(radius));
  for (int step = 0; step < 4; ++step)
    pen = dilate(pen, octagon(3)) & (ink >= TissueClassifier::faint_ink);
  return dilate(open(pen, octagon(1)), octagon(2));
}

/// Fat is a mesh of faint walls around nothing. Unlike a hair or a coverslip's edge, the mesh is
/// wide; unlike frayed tissue, it has nothing dense in it.
Image find_fat(const Image& overview, const Image& absorbed, const Image& stained,
               const Image& clean) {
  const Image dense = dilate(absorbed > 64, square(1));
  // In the file's own levels, since their rounding would pass for walls under a dim lamp.
  const Image darkest =
      minimum(minimum(channel(overview, 0), channel(overview, 1)), channel(overview, 2));
  const Image walls = (bottom_hat(darkest, square(1)) >= 3) & clean & ~dense;
  const Image mesh = open(close(walls, octagon(4)) & ~dense, octagon(4));
  // The fat cells between the mesh and dense tissue.
  return mesh | (close(mesh | stained, octagon(3)) & dilate(mesh, octagon(4)) & ~stained);
}

/// A pixel at the edge is covered as far as it absorbs what the tissue beside it does. That
/// is taken to be a little less than the darkest of its neighbours.
Image shares_of(const Image& stained, const Image& fat, const Image& absorbed) {
  const Image light = cast(absorbed, SampleType::float32);
  const Image at_edge = cast(light * 290 / dilate(light, square(1)), SampleType::uint8);
  const Image whole = erode(stained | fat, square(1)) | fat;
  return maximum(cast(whole, SampleType::uint8) * 255, at_edge * cast(stained, SampleType::uint8));
}

Declaration part_of_tissue(std::string name, std::string summary, Image Tissue::*part) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {rgb_input("overview")},
          .build = [part](const Call& call) -> Node { return find_tissue(call.image()).*part; }};
}

const Operation mask_operation(part_of_tissue(
    "tissue-mask", "Finds the tissue in the overview of a bright-field slide", &Tissue::mask));
const Operation shares_operation(part_of_tissue(
    "tissue-shares", "Tells how much of each pixel of an overview is tissue, from 0 to 255",
    &Tissue::shares));

const Operation scale_operation({
    .name = "scale-colours",
    .summary = "Multiplies red, green and blue each by a gain, as to balance the white",
    .inputs = {rgb_input()},
    .parameters = {{"red", "its gain", 1, 0, 255},
                   {"green", "its gain", 1, 0, 255},
                   {"blue", "its gain", 1, 0, 255}},
    .cost = 1,
    .build = [](const Call& call) -> Node {
      const std::array gains{call.number("red"), call.number("green"), call.number("blue")};
      if (gains == std::array{1.0, 1.0, 1.0}) return call.image();
      ColourTables map{};
      for (std::size_t colour = 0; colour < 3; ++colour) {
        for (int value = 0; value < 256; ++value)
          map.tables.at(colour).at(value) = saturate<std::uint8_t>(value * gains.at(colour));
      }
      return call.emit(colour_map([map](Statistics) { return map; }));
    },
});

}  // namespace

Tissue find_tissue(const Image& overview) {
  if (overview.format() != rgb_format || overview.size().depth > 1)
    throw UsageError("find_tissue: the overview must be a flat image in 8-bit RGB");
  const Statistic glass(glass_operation({thin_out(overview, 1 << 19)}));
  const Image classes(classify_operation({overview, glass}));
  const Image stain = channel(classes, 0);
  const Image ink = channel(classes, 1);
  const Image absorbed = channel(classes, 2);
  const Image black = open(stain == TissueClassifier::black, square(1));
  const Image unscanned = dilate(black, square(1));
  const Image pen = find_pen(ink);
  const Image clean = ~(pen | black | dilate(ink == TissueClassifier::green_or_blue, octagon(1)));

  const Image coloured = (stain == TissueClassifier::coloured) & clean;
  const Image near = dilate(open(coloured, octagon(1)), octagon(8));
  const Image stained = coloured | ((stain != TissueClassifier::bare) & clean & near & ~unscanned);
  const Image fat =
      find_fat(overview, absorbed, stained, clean) & dilate(coloured, octagon(16)) & clean;
  return {shares_of(stained, fat, absorbed), dilate(stained | fat, octagon(2)) & ~pen & ~black, pen,
          unscanned, glass};
}

Image tissue_mask(const Image& overview) { return Image(mask_operation({overview})); }

Image scale_colours(const Image& rgb, const std::array<double, 3>& gains) {
  return Image(
      scale_operation({rgb}, {{"red", gains[0]}, {"green", gains[1]}, {"blue", gains[2]}}));
}

}  // namespace tilewave
