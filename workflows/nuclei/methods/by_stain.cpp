#include "tilewave/workflows/nuclei/methods/by_stain.hpp"

#include <array>

#include "tilewave/tilewave.hpp"

namespace tilewave {
namespace {

constexpr double levels_per_density = 230;
/// Leaves room for what is less than nothing, as eosin is.
constexpr double level_of_white = 24;

/// Haematoxylin, unmixed from a little more eosin than the usual vectors would take away. That
/// keeps red cells and thick collagen below zero.
constexpr std::array haematoxylin_less_eosin{1.84, -0.05, -0.95};
/// The two as `deconvolve` gives them.
constexpr std::array haematoxylin_less_dab{1.18, 0.66, -0.88};
constexpr std::array dab_less_haematoxylin{-0.67, 0.05, 1.48};

// Gaussians, in micrometres.
constexpr double background_sigma = 0.8;
constexpr double outline_sigma = 0.35;

/// Seeds are the peaks of the contrast at two scales: of small nuclei, and of large pale ones.
struct SeedScale {
  double sigma;
  double least_contrast;
};
constexpr SeedScale small_seeds{0.35, 93};
constexpr SeedScale large_seeds{2.4, 83};

struct Evidence {
  Image contrast;
  /// A gap between red cells stands out too, but holds no stain.
  Image is_stained;
};

Image levels_of(const Image& rgb, std::array<double, 3> weights) {
  for (double& weight : weights) weight *= levels_per_density;
  return weigh_densities(rgb, weights, level_of_white);
}

Image haematoxylin_beside_eosin(const Image& rgb) {
  return levels_of(rgb, haematoxylin_less_eosin);
}
Image dab_of(const Image& rgb) { return levels_of(rgb, dab_less_haematoxylin); }

/// Dark DAB absorbs all colours, and so unmixes as haematoxylin too. Left in, it would set a
/// threshold that no pale, negative nucleus reaches.
Image haematoxylin_beside_dab(const Image& rgb) {
  constexpr double darkest_true_dab = 0.5;
  const Image beyond = dab_of(rgb) - (level_of_white + darkest_true_dab * levels_per_density);
  return levels_of(rgb, haematoxylin_less_dab) - beyond * 4;
}

Evidence evidence_of(const Image& rgb, const Image& sample, Image (*stain_of)(const Image&),
                     const ContrastOptions& options) {
  const Image stain = stain_of(rgb);
  return {nuclear_contrast(stain, stain_of(sample), options),
          gaussian(stain, options.sigma) > level_of_white + options.least_threshold};
}

/// With DAB each stain has its own scale, or strong DAB would hide the pale, negative nuclei.
Evidence evidence_of(const Image& rgb, const Image& sample, SecondStain second,
                     ContrastOptions options) {
  if (second == SecondStain::eosin)
    return evidence_of(rgb, sample, haematoxylin_beside_eosin, options);
  const Evidence blue = evidence_of(rgb, sample, haematoxylin_beside_dab, options);
  options.least_threshold *= 2;  // A faint brown background is usual.
  const Evidence brown = evidence_of(rgb, sample, dab_of, options);
  return {maximum(blue.contrast, brown.contrast), blue.is_stained | brown.is_stained};
}

Image peaks_of(const Image& contrast, SeedScale scale, double mpp) {
  const Image smooth = gaussian(contrast, scale.sigma / mpp);
  return (smooth > scale.least_contrast) & ~(dilate(smooth, square(1)) > smooth);
}

}  // namespace

const Fields<StainRecipe>& stain_fields() {
  using Recipe = StainRecipe;
  static const Fields<Recipe> fields{
      Param<&Recipe::background_radius>{"background-radius-um",
                                        "of the octagon whose opening is the background", 1, 50},
      Param<&Recipe::threshold_factor>{
          "threshold-factor", "times the slide's own threshold; less finds paler nuclei", 0, 10},
      Param<&Recipe::least_threshold>{"least-threshold",
                                      "in optical density, however pale the slide", 0.01, 1},
      Param<&Recipe::max_radius>{"max-radius-um", "of a nucleus; outlines have 22 steps up to it",
                                 4, 22},
      Param<&Recipe::min_area>{"min-area-um2", "the smallest nucleus", 0, 1e4},
      Param<&Recipe::min_score>{
          "min-score", "how much an outline must look like a nucleus; more finds fewer", -1, 2}};
  return fields;
}

void check_recipe(const StainRecipe& recipe) { stain_fields().check(recipe); }

Segmentation segment_by_stain(const Image& rgb, const StainRecipe& recipe,
                              const StainContext& context) {
  check_recipe(recipe);
  const std::optional<PerAxis> pixel = rgb.info().mpp;
  if (!pixel) throw UsageError("the stain method needs the image's pixel size");
  const double mpp = std::sqrt(pixel->x * pixel->y);
  const auto on_tissue = [&](const Image& image, double elsewhere) {
    return context.tissue ? keep_where(image, *context.tissue, elsewhere) : image;
  };

  const Image seen = on_tissue(rgb, 255);
  const auto [sharp, is_stained] =
      evidence_of(seen, context.sample.value_or(seen), context.second_stain,
                  {.sigma = background_sigma / mpp,
                   .background_radius = std::max(1, saturate<int>(recipe.background_radius / mpp)),
                   .threshold_factor = recipe.threshold_factor,
                   .least_threshold = recipe.least_threshold * levels_per_density});
  const Image contrast = gaussian(sharp, outline_sigma / mpp);
  const Image seeds =
      (peaks_of(contrast, small_seeds, mpp) | peaks_of(contrast, large_seeds, mpp)) & is_stained;
  const Objects nuclei =
      outline_nuclei(on_tissue(contrast, unstained_contrast), on_tissue(seeds, 0),
                     {.largest_radius = std::max(1.0, recipe.max_radius / mpp),
                      .min_area = recipe.min_area / (mpp * mpp),
                      .min_score = recipe.min_score});
  return {label(nuclei) > 0, nuclei};
}

}  // namespace tilewave
