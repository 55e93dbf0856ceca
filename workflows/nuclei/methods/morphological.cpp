#include "tilewave/workflows/nuclei/methods/morphological.hpp"

#include <array>

#include "tilewave/tilewave.hpp"

namespace tilewave {
namespace {

/// The recipe's pixel as a share of the image's.
double scale_for(const ImageInfo& image) {
  const double mpp = image.mpp ? std::sqrt(image.mpp->x * image.mpp->y) : MorphologicalRecipe::mpp;
  const double share = mpp / MorphologicalRecipe::mpp;
  return share < 0.9 || share > 1.1 ? MorphologicalRecipe::mpp / mpp : 1;
}

Image find_red_cells(const Image& rgb, const MorphologicalRecipe& recipe) {
  const Image red = channel(rgb, 0);
  const Image green = channel(rgb, 1);
  const Image reddish = exceeds(red, green, static_cast<int>(recipe.red_cell_ratio));
  const Image very_red = exceeds(red, green, static_cast<int>(recipe.red_cell_seed_ratio));
  return select_seeded(reddish, very_red) & (red > channel(rgb, 2));
}

}  // namespace

const Fields<MorphologicalRecipe>& morphological_fields() {
  using Recipe = MorphologicalRecipe;
  static const Fields<Recipe> fields{
      Param<&Recipe::red_cell_ratio>{"red-cell-ratio",
                                     "red cells have more than this times as much red as green", 1,
                                     255, true},
      Param<&Recipe::red_cell_seed_ratio>{"red-cell-seed-ratio",
                                          "and hold a pixel with more than this times as much", 1,
                                          255, true},
      Param<&Recipe::opening_radius>{"opening-radius", "of the octagon that no nucleus can hold", 1,
                                     1000, true},
      Param<&Recipe::contrast>{
          "contrast", "nuclei are darker than their surroundings by more than this", 0, 255},
      Param<&Recipe::seed_contrast>{"seed-contrast",
                                    "and hold a seed that is darker by more than this", 0, 255},
      Param<&Recipe::seed_min_area>{"seed-min-area", "the smallest seed", 0, 1e12},
      Param<&Recipe::seed_max_area>{"seed-max-area", "seeds are smaller than this", 1, 1e12},
      Param<&Recipe::clump_min_area>{"clump-min-area", "the smallest clump of nuclei", 0, 1e12},
      Param<&Recipe::clump_max_side>{
          "clump-max-side", "wider or higher clumps are dropped and reported", 1, 65535, true},
      Param<&Recipe::split_depth>{"split-depth",
                                  "clumps are split where a neck is this much thinner", 0, 1000},
      Param<&Recipe::min_area>{"min-area", "the smallest nucleus", 0, 1e12},
      Param<&Recipe::max_area>{"max-area", "nuclei are smaller than this", 1, 1e12}};
  return fields;
}

void check_recipe(const MorphologicalRecipe& recipe) {
  morphological_fields().check(recipe);
  if (recipe.seed_max_area <= recipe.seed_min_area) {
    throw UsageError("seed-max-area must be above seed-min-area");
  }
  if (recipe.max_area <= recipe.min_area) throw UsageError("max-area must be above min-area");
}

Segmentation segment_morphologically(const Image& rgb, const MorphologicalRecipe& recipe,
                                     const std::optional<Image>& tissue) {
  check_recipe(recipe);
  if (rgb.format() != rgb_format) {
    throw UsageError("the morphological recipe needs 8-bit RGB, not " + to_string(rgb.format()));
  }
  const double length = scale_for(rgb.info());
  const double area = length * length;
  const int radius = std::max(1, saturate<int>(recipe.opening_radius * length));

  const auto on_tissue = [&](const Image& image, double elsewhere = 0) {
    return tissue ? keep_where(image, *tissue, elsewhere) : image;
  };

  const Image seen = on_tissue(rgb, 255);
  const Image dark = invert(channel(seen, 0));
  // The opening is zero off the tissue anyway. Saying so spares the tiles of glass beside it.
  const Image peaks = dark - reconstruct(on_tissue(open(dark, octagon(radius))), dark);
  const Image seeds = filter_by_area(fill_holes(peaks > recipe.seed_contrast),
                                     {recipe.seed_min_area * area, recipe.seed_max_area * area});
  const Image candidates =
      select_seeded(peaks > recipe.contrast, seeds) & ~find_red_cells(seen, recipe);
  const Image smooth = open(fill_holes(candidates), cross());
  const Image mask =
      on_tissue(dilate(filter_by_area(smooth, {recipe.clump_min_area * area}), cross()));

  const auto largest_side = static_cast<Index>(std::ceil(recipe.clump_max_side * length));
  const Objects clumps = find_objects(mask, {.largest_side = largest_side});
  return {mask, filter_by_area(split_touching(clumps, recipe.split_depth * length),
                               {recipe.min_area * area, recipe.max_area * area})};
}

}  // namespace tilewave
