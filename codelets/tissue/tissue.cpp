#include "tilewave/codelets/tissue/tissue.hpp"

#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/colour_map.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/codelets/tissue/looks.hpp"

namespace tilewave {
namespace {

using namespace detail;

/// The brightest colours are the glass, unless they are too dark or too colourful: the overview may
/// show none.
Looks looks_against(Statistics brightest) {
  const std::array glass{saturate<int>(brightest[0][0]), saturate<int>(brightest[1][0]),
                         saturate<int>(brightest[2][0])};
  const auto [least, most] = std::minmax_element(glass.begin(), glass.end());
  return {*least >= 180 && *most - *least <= 16 ? glass : std::array{240, 240, 240}};
}

const Operation looks_operation({
    .name = "stain or ink",
    .inputs = {rgb_input(), statistic_input("red"), statistic_input("green"),
               statistic_input("blue")},
    .cost = 6,
    .build = [](const Call& call) { return call.emit(colour_map(looks_against)); },
    .is_unlisted = true,
});

/// Strokes of ink, and what looks faintly like it along them.
Image find_pen(const Image& ink) {
  constexpr double thinnest_stroke = 160;  // Micrometres.
  const std::optional<PerAxis> mpp = ink.info().mpp;
  const int radius = mpp ? std::clamp(saturate<int>(thinnest_stroke / 2 / mpp->x), 2, 50) : 2;
  Image pen = open(ink >= Looks::red_or_black, octagon(radius));
  for (int step = 0; step < 4; ++step) pen = dilate(pen, octagon(3)) & (ink >= Looks::faint_ink);
  return dilate(open(pen, octagon(1)), octagon(2));
}

const Operation tissue_operation({
    .name = "tissue-mask",
    .summary = "Finds the tissue in the overview of a bright-field slide",
    .inputs = {rgb_input("overview")},
    .build = [](const Call& call) -> Node {
      std::vector<Node> inputs{call.image()};
      for (const int colour : {0, 1, 2})
        inputs.push_back(quantile(channel(call.image(), colour), 0.95));
      const Image looks(looks_operation(inputs));
      const Image stain = channel(looks, 0);
      const Image ink = channel(looks, 1);
      const Image pen = find_pen(ink);
      const Image clean = ~(pen | dilate(ink == Looks::green_or_blue, octagon(1)));
      const Image coloured = (stain == Looks::coloured) & clean;
      const Image near = dilate(open(coloured, octagon(1)), octagon(8));
      return dilate(coloured | ((stain == Looks::grey) & clean & near), octagon(2)) & ~pen;
    },
});

}  // namespace

Image tissue_mask(const Image& overview) { return Image(tissue_operation({overview})); }

}  // namespace tilewave
