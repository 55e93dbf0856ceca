#include "tilewave/workflows/nuclei/survey/stains.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {
namespace {

using Rgb = std::array<double, 3>;

double at_share(std::vector<double> values, double share) {
  const auto chosen =
      values.begin() + static_cast<Index>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

/// The mean of the brightest pixels, or a grey as bright if they are too colourful to be glass.
Rgb white_of(const std::vector<Rgb>& pixels) {
  std::vector<double> sums(pixels.size());
  std::transform(pixels.begin(), pixels.end(), sums.begin(),
                 [](const Rgb& pixel) { return pixel[0] + pixel[1] + pixel[2]; });
  const double least = at_share(sums, 0.98);
  const auto count = static_cast<double>(
      std::count_if(sums.begin(), sums.end(), [&](double sum) { return sum >= least; }));
  Rgb white{};
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    for (std::size_t channel = 0; channel < 3 && sums[at] >= least; ++channel)
      white.at(channel) += pixels[at].at(channel) / count;
  }
  const auto [low, high] = std::minmax({white[0], white[1], white[2]});
  return low > 0.86 * high ? white : Rgb{high, high, high};
}

}  // namespace

std::optional<SecondStain> detect_second_stain(const Raster& rgb, const Raster& tissue) {
  constexpr Index most_pixels = 1 << 16;
  const Size size = rgb.size();
  std::vector<Rgb> pixels;
  for (Index at = 0; at < size.pixels(); at += size.pixels() / most_pixels | 1) {
    const Point place{at % size.width, at / size.width};
    if (tissue.get(place) > 0)
      pixels.push_back({rgb.get(place, 0), rgb.get(place, 1), rgb.get(place, 2)});
  }
  if (pixels.empty()) return std::nullopt;
  const Rgb white = white_of(pixels);

  // H&E is pink and purple: it absorbs more green than the mean of red and blue. Blue, brown and
  // their mixtures do not.
  std::vector<double> excesses;
  bool has_colour = false;
  for (const Rgb& pixel : pixels) {
    const auto density = [&](int channel) {
      return std::log((white.at(channel) + 4) / (pixel.at(channel) + 4));
    };
    const double total = density(0) + density(1) + density(2);
    if (total < 0.25) continue;
    excesses.push_back((density(1) - (density(0) + density(2)) / 2) / total);
    has_colour = has_colour || std::abs(pixel[0] - pixel[2]) + std::abs(pixel[0] - pixel[1]) > 8;
  }
  if (!has_colour || 500 * excesses.size() < pixels.size()) return std::nullopt;
  return at_share(excesses, 0.85) > 0.11 ? SecondStain::eosin : SecondStain::dab;
}

SecondStain choose_second_stain(const std::filesystem::path& slide,
                                std::optional<SecondStain> detected, const NucleiOptions& options,
                                std::vector<std::string>& warnings) {
  const std::optional<SecondStain> stated = options.stated_stain();
  if (stated && detected && stated != detected) {
    warnings.push_back(fmt::format("it looks like {}, but --stains says {}",
                                   stated == SecondStain::dab ? "H&E" : "haematoxylin with DAB",
                                   name_of(*stated)));
  }
  if (!stated && detected == SecondStain::dab && !options.suits_dab()) {
    fail_on(slide,
            "it looks like haematoxylin with DAB, but --normalize and the morphological method are "
            "for H&E",
            "leave those out, or give --stains he if it is H&E");
  }
  return stated.value_or(detected.value_or(SecondStain::eosin));
}

}  // namespace tilewave::detail
