#include "tilewave/codelets/tissue/tissue.hpp"

#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/graph/operation.hpp"

namespace tilewave {
namespace {

constexpr double least_contrast = 8;
constexpr double darkest_glass = 205;

const Operation tissue_operation({
    .name = "tissue-mask",
    .summary = "Finds the tissue in the overview of a bright-field slide",
    .inputs = {{"overview", {SampleType::uint8}, 3}},
    .build = [](const Call& call) -> Node {
      const Image rgb = call.image();
      const Image darkest = minimum(minimum(channel(rgb, 0), channel(rgb, 1)), channel(rgb, 2));
      const Image stained = darkest + least_contrast < quantile(darkest, 0.95);
      return dilate(stained | (darkest < darkest_glass), octagon(2));
    },
});

}  // namespace

Image tissue_mask(const Image& overview) { return Image(tissue_operation({overview})); }

}  // namespace tilewave
