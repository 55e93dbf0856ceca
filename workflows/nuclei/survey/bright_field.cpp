#include "tilewave/workflows/nuclei/survey/bright_field.hpp"

#include <numeric>

#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {
namespace {

/// How many pixels are of each kind, in a sample of a large overview.
struct Census {
  Index all = 0;
  Index black = 0;
  Index pale = 0;  ///< Light of all three colours comes through, as in glass and most tissue.
  Index glass = 0;
  Index coloured = 0;
  /// Of those that are not filled with black: by red, green, blue, and the brightest of them.
  std::array<std::array<Index, 256>, 4> levels{};

  int level_at(int channel, double share) const {
    std::array<Index, 256> below{};
    std::partial_sum(levels.at(channel).begin(), levels.at(channel).end(), below.begin());
    const double wanted = share * static_cast<double>(below.back());
    return static_cast<int>(std::lower_bound(below.begin(), below.end(), wanted) - below.begin());
  }
};

Census census_of(const ConstView& rgb) {
  Census census;
  const Index step = rgb.box.size().pixels() >> 17 | 1;
  for (Index y = 0; y < rgb.height(); ++y) {
    for (Index x = y % step; x < rgb.width(); x += step, ++census.all) {
      const std::uint8_t* pixel = rgb.row<std::uint8_t>(y) + 3 * x;
      const auto [least, most] = std::minmax({pixel[0], pixel[1], pixel[2]});
      census.black += most <= 48 ? 1 : 0;
      census.pale += least >= 80 ? 1 : 0;
      census.glass += least >= 200 ? 1 : 0;
      census.coloured += most - least > 2 ? 1 : 0;
      for (int channel = 0; channel < 4 && most > 6; ++channel)
        ++census.levels.at(channel).at(channel < 3 ? pixel[channel] : most);
    }
  }
  return census;
}

/// Black alone says nothing: some converters fill what was not scanned with it.
bool is_dark_field(const Census& census) {
  const Index lit = census.all - census.black;
  return (census.black > lit ? 2 : 50) * census.pale <= lit;
}

/// Under a dim lamp, light of every colour still comes through, and most pixels are nearly as
/// bright as the brightest. Fluorescence is dark but for a few.
bool is_merely_dim(const Census& census) {
  const int top = census.level_at(3, 0.99);
  const int weakest =
      std::min({census.level_at(0, 0.99), census.level_at(1, 0.99), census.level_at(2, 0.99)});
  // Where much is pure black, the rest may be only what glows; then it must be as even as glass.
  const Index unfilled =
      std::accumulate(census.levels[3].begin(), census.levels[3].end(), Index{0});
  const double evenness = 10 * unfilled > 9 * census.all ? 0.42 : 0.85;
  return census.coloured > 0 && top >= 40 && census.level_at(3, 0.5) >= evenness * top &&
         weakest >= 0.3 * top;
}

}  // namespace

void check_bright_field(const std::filesystem::path& slide, const Raster& overview,
                        const NucleiOptions& options) {
  // To find nothing in a blank image is right.
  if (uniform_value(overview.view())) return;
  const Census census = census_of(overview.view());
  const bool is_grey = census.coloured == 0;
  if ((is_dark_field(census) && !is_merely_dim(census)) ||
      (is_grey && 2 * census.black > census.all)) {
    fail_on(slide,
            "it is bright on dark, as fluorescence is, and no channel is named DAPI or Hoechst",
            "name the nuclear one, as in --nuclear-channel blue");
  }
  const bool needs_colours =
      options.tissue_mask || options.chosen_method() != NucleiMethod::morphological;
  if (is_grey && needs_colours && 100 * (census.all - census.glass) > census.all) {
    fail_on(slide, "it is grey, but tissue and stains are told by their colours",
            "give a colour scan, or try --method morphological --no-tissue-mask");
  }
}

void check_dark_field(const std::filesystem::path& slide, const Raster& sample) {
  const Size size = sample.size();
  std::vector<double> values;
  for (Index at = 0; at < size.pixels(); at += size.pixels() >> 14 | 1) {
    if (const double value = sample.get({at % size.width, at / size.width}); std::isfinite(value))
      values.push_back(value);
  }
  if (values.empty()) return;
  std::sort(values.begin(), values.end());
  const double low = values[values.size() / 100];
  const double middle = values[values.size() / 2];
  const double high = values[values.size() * 99 / 100];
  // In fluorescence a few pixels are far brighter than most. Noise alone is as far to either side.
  if (middle - low > 1.2 * (high - middle) && middle > 0.6 * high && low < 0.7 * high) {
    fail_on(slide, "its nuclear channel is dark on bright, as a bright-field stain is",
            "give a colour scan without --nuclear-channel, or invert it with 'apply invert'");
  }
}

}  // namespace tilewave::detail
