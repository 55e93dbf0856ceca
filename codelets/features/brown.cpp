#include "tilewave/codelets/features/brown.hpp"

#include "tilewave/codelets/objects/shape.hpp"

namespace tilewave::detail {
namespace {

using Densities = std::array<double, 3>;

/// Of the pixels' mean colour.
Densities densities_of(std::span<const Run> runs, const ConstView& rgb) {
  // Stray light, which keeps the hue of what is almost black from being noise.
  constexpr double flare = 8;
  Densities densities{};
  for (int channel = 0; channel < 3; ++channel) {
    const double mean = static_cast<double>(sum_of_channel<std::uint8_t>(runs, rgb, channel)) /
                        static_cast<double>(area_of(runs));
    densities.at(channel) = std::log10((255 + flare) / (mean + flare));
  }
  return densities;
}

/// Brown absorbs more blue than red, and unlike pink, not much more green than the mean of those.
bool has_brown_hue(const Densities& densities) {
  const auto [red, green, blue] = densities;
  return blue - red > 0.03 && green - (red + blue) / 2 < 0.125 * (red + green + blue);
}

std::vector<Run> rim_of(Object nucleus, const Box& image) {
  std::vector<Run> rim;
  const auto add = [&](std::int32_t y, Index from) {
    const auto begin = static_cast<std::int32_t>(std::max(from, image.begin.x));
    const auto end = static_cast<std::int32_t>(std::min(from + rim_width, image.end.x));
    if (begin < end) rim.push_back({y, begin, end});
  };
  for (const Run& run : nucleus) {
    add(run.y, run.begin - rim_width);
    add(run.y, run.end);
  }
  return rim;
}

}  // namespace

bool is_brown(Object nucleus, const ConstView& rgb) {
  const Densities own = densities_of(nucleus, rgb);
  if (has_brown_hue(own)) return true;
  // Dense DAB scans as black, of any tint. Its hue shows where it thins out.
  constexpr double opaque = 0.7;
  if (*std::min_element(own.begin(), own.end()) < opaque) return false;
  const std::vector<Run> rim = rim_of(nucleus, rgb.box);
  return !rim.empty() && has_brown_hue(densities_of(rim, rgb));
}

}  // namespace tilewave::detail
