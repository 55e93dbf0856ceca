#include "tilewave/workflows/nuclei/survey/stains.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {
namespace {

using Rgb = std::array<double, 3>;
using Levels = std::array<int, 3>;

/// The mean of the brightest pixels, or a grey as bright if they are too colourful to be glass.
Rgb white_of(const std::vector<Levels>& pixels) {
  // By their brightness: the sums of the channels, and the count.
  std::array<std::array<Index, 4>, 3 * 255 + 1> alike{};
  for (const auto& [red, green, blue] : pixels) {
    auto& sums = alike.at(red + green + blue);
    sums = {sums[0] + red, sums[1] + green, sums[2] + blue, sums[3] + 1};
  }
  const Index wanted =
      std::ssize(pixels) - static_cast<Index>(0.98 * static_cast<double>(pixels.size() - 1));
  std::array<Index, 4> sums{};
  for (auto next = alike.rbegin(); sums[3] < wanted; ++next)
    std::transform(sums.begin(), sums.end(), next->begin(), sums.begin(), std::plus<>());
  Rgb white{};
  for (std::size_t channel = 0; channel < 3; ++channel)
    white.at(channel) = static_cast<double>(sums.at(channel)) / static_cast<double>(sums[3]);
  const auto [low, high] = std::minmax({white[0], white[1], white[2]});
  return low > 0.86 * high ? white : Rgb{high, high, high};
}

}  // namespace

std::optional<SecondStain> detect_second_stain(const Raster& rgb, const Raster& tissue) {
  constexpr Index most_pixels = 1 << 16;
  const Size size = rgb.size();
  std::vector<Levels> pixels;
  for (Index at = 0; at < size.pixels(); at += size.pixels() / most_pixels | 1) {
    const Point place{at % size.width, at / size.width};
    const std::uint8_t* own = rgb.view().row<std::uint8_t>(place.y) + 3 * place.x;
    if (tissue.view().row<std::uint8_t>(place.y)[place.x] > 0)
      pixels.push_back({own[0], own[1], own[2]});
  }
  if (pixels.empty()) return std::nullopt;
  const Rgb white = white_of(pixels);
  std::array<std::array<double, 256>, 3> densities{};
  for (int channel = 0; channel < 3; ++channel) {
    for (int level = 0; level < 256; ++level)
      densities.at(channel).at(level) = std::log((white.at(channel) + 4) / (level + 4));
  }

  // H&E is pink and purple: it absorbs more green than the mean of red and blue. Blue, brown and
  // their mixtures do not.
  std::vector<double> excesses;
  bool has_colour = false;
  for (const Levels& pixel : pixels) {
    const auto density = [&](int channel) { return densities.at(channel).at(pixel.at(channel)); };
    const double total = density(0) + density(1) + density(2);
    if (total < 0.25) continue;
    excesses.push_back((density(1) - (density(0) + density(2)) / 2) / total);
    has_colour = has_colour || std::abs(pixel[0] - pixel[2]) + std::abs(pixel[0] - pixel[1]) > 8;
  }
  if (!has_colour || 500 * excesses.size() < pixels.size()) return std::nullopt;
  const auto others =
      std::count_if(excesses.begin(), excesses.end(), [](double excess) { return excess <= 0.11; });
  return others <= static_cast<Index>(0.85 * static_cast<double>(excesses.size() - 1))
             ? SecondStain::eosin
             : SecondStain::dab;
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
