#include "tilewave/workflows/nuclei/fluorescence/levels.hpp"

#include "tilewave/tilewave.hpp"

namespace tilewave {

GlowRange GlowRange::of(const Raster& sample) {
  if (sample.format() != PixelFormat{SampleType::float32, 1})
    throw UsageError("GlowRange: the sample must be one channel of float32");
  std::vector<float> values;
  const ConstView view = sample.view();
  for (Index y = 0; y < view.height(); ++y) {
    std::copy_if(view.row<float>(y), view.row<float>(y) + view.width(), std::back_inserter(values),
                 [](float value) { return std::isfinite(value); });
  }
  if (values.empty()) return {};
  const auto at_share = [&](double share) -> double {
    const auto chosen =
        values.begin() + std::llround(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), chosen, values.end());
    return *chosen;
  };
  const double low = at_share(0.02);
  // Where there are very few nuclei, the first of these is only the top of the noise.
  const double range = std::max(at_share(0.998) - low, (at_share(0.99995) - low) / 3);
  return {low, range > 0 ? range : 1};
}

Image fluorescence_levels(const Image& glow, const GlowRange& range) {
  // The root keeps dim nuclei beside bright ones, and there is room for twice the range.
  const Image share = (cast(glow, SampleType::float32) - range.background) / (2 * range.range);
  return cast(sqrt(clamp(share, 0, 1)) * 255, SampleType::uint8);
}

}  // namespace tilewave
