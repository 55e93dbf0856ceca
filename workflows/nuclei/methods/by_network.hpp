#pragma once

#include <optional>

#include "tilewave/codelets/network/network.hpp"
#include "tilewave/codelets/votes/votes.hpp"
#include "tilewave/workflows/nuclei/methods/recipe.hpp"

namespace tilewave {

/// docs/network.md has the steps.
struct LearnedRecipe {
  Resource model = nuclei_model();  ///< Or one from `read_model`.
  double min_confidence = VoteOptions().min_confidence;
};

const Fields<LearnedRecipe>& learned_fields();

/// Throws a `UsageError` that names the parameter, or an `Error` that names a model of another use.
void check_recipe(const LearnedRecipe& recipe);

/// Finds the nuclei in an 8-bit RGB image, or with `fluorescence_model` in `fluorescence_levels`.
/// The pixel size must be within about 10% of the model's. `tissue` is from `tissue_mask`; without
/// it, the network runs on the glass too.
Segmentation segment_by_network(const Image& image, const LearnedRecipe& recipe = {},
                                const std::optional<Image>& tissue = {});

}  // namespace tilewave
