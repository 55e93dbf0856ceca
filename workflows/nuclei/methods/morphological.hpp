#pragma once

#include <optional>

#include "tilewave/workflows/nuclei/methods/recipe.hpp"

namespace tilewave {

/// Sizes are in pixels of `mpp` micrometres. docs/nuclei.md has the steps.
struct MorphologicalRecipe {
  static constexpr double mpp = 0.5;

  double red_cell_ratio = 4;
  double red_cell_seed_ratio = 5;
  double opening_radius = 9;
  double contrast = 45;
  double seed_contrast = 80;
  double seed_min_area = 11;
  double seed_max_area = 1000;
  double clump_min_area = 30;
  double clump_max_side = 2048;
  double split_depth = 1;
  double min_area = 21;
  double max_area = 1000;
};

const Fields<MorphologicalRecipe>& morphological_fields();

/// Throws a `UsageError` that names the parameter.
void check_recipe(const MorphologicalRecipe& recipe);

/// Finds the nuclei in an 8-bit RGB image of H&E. If its pixels differ from the recipe's by more
/// than 10%, the sizes are scaled to match. With `tissue`, from `tissue_mask`, all else counts as
/// white glass.
Segmentation segment_morphologically(const Image& rgb, const MorphologicalRecipe& recipe = {},
                                     const std::optional<Image>& tissue = std::nullopt);

}  // namespace tilewave
