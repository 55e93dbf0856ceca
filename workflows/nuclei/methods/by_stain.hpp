#pragma once

#include <optional>

#include "tilewave/codelets/features/stained.hpp"
#include "tilewave/workflows/nuclei/methods/recipe.hpp"

namespace tilewave {

/// Sizes are in micrometres. docs/nuclei.md has the steps.
struct StainRecipe {
  double background_radius = 7;
  double threshold_factor = 1.03;
  double least_threshold = 0.065;
  double max_radius = 11;
  double min_area = 2.75;
  double min_score = 0.12;
};

const Fields<StainRecipe>& stain_fields();

/// Throws a `UsageError` that names the parameter.
void check_recipe(const StainRecipe& recipe);

struct StainContext {
  SecondStain second_stain = SecondStain::eosin;
  /// From `tissue_mask`. All else counts as white glass.
  std::optional<Image> tissue;
  /// Some of the slide at the same resolution, which sets the thresholds. Without it the whole
  /// image does, in a pass of its own.
  std::optional<Image> sample;
};

/// Finds the nuclei in an 8-bit RGB image of known pixel size, by their haematoxylin and any DAB.
Segmentation segment_by_stain(const Image& rgb, const StainRecipe& recipe = {},
                              const StainContext& context = {});

}  // namespace tilewave
