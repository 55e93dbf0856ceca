#include "tilewave/workflows/nuclei/bright_field.hpp"

#include "tilewave/io/file.hpp"

namespace tilewave::detail {
namespace {

/// How many pixels are of each kind.
struct Census {
  Index all = 0;
  Index black = 0;
  Index pale = 0;  ///< Light of all three colours comes through, as in glass and most tissue.
  Index glass = 0;
  Index coloured = 0;
};

Census census_of(const ConstView& rgb) {
  Census census{.all = rgb.box.size().pixels()};
  for (Index y = 0; y < rgb.height(); ++y) {
    for (Index x = 0; x < rgb.width(); ++x) {
      const std::uint8_t* pixel = rgb.row<std::uint8_t>(y) + 3 * x;
      const auto [least, most] = std::minmax({pixel[0], pixel[1], pixel[2]});
      census.black += most <= 48 ? 1 : 0;
      census.pale += least >= 80 ? 1 : 0;
      census.glass += least >= 200 ? 1 : 0;
      census.coloured += most - least > 2 ? 1 : 0;
    }
  }
  return census;
}

/// Black alone says nothing: some converters fill what was not scanned with it.
bool is_dark_field(const Census& census) {
  const Index lit = census.all - census.black;
  return (census.black > lit ? 2 : 50) * census.pale <= lit;
}

}  // namespace

void check_bright_field(const std::filesystem::path& slide, const Raster& overview,
                        const NucleiOptions& options) {
  // To find nothing in a blank image is right.
  if (uniform_value(overview.view())) return;
  const Census census = census_of(overview.view());
  const bool is_grey = census.coloured == 0;
  if (is_dark_field(census) || (is_grey && 2 * census.black > census.all)) {
    fail_on(slide,
            "it is bright on dark, as fluorescence is, but nuclei needs a bright-field stain",
            "segment it with 'apply threshold' and 'apply watershed'");
  }
  const bool needs_colours = options.tissue_mask || options.method == NucleiMethod::stain;
  if (is_grey && needs_colours && 100 * (census.all - census.glass) > census.all) {
    fail_on(slide, "it is grey, but tissue and stains are told by their colours",
            "give a colour scan, or try --method morphological --no-tissue-mask");
  }
}

}  // namespace tilewave::detail
