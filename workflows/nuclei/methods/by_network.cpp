#include "tilewave/workflows/nuclei/methods/by_network.hpp"

#include <fmt/core.h>

#include "tilewave/tilewave.hpp"

namespace tilewave {

const Fields<LearnedRecipe>& learned_fields() {
  static const Fields<LearnedRecipe> fields{
      Param<&LearnedRecipe::min_confidence>{
          "min-confidence", "the least that a nucleus may have; less finds paler ones", 0, 1},
      Param<&LearnedRecipe::model>{.name = "model",
                                   .help = "other weights than the built-in ones",
                                   .read_resource = read_model}};
  return fields;
}

void check_recipe(const LearnedRecipe& recipe) {
  learned_fields().check(recipe);
  const ModelInfo info = describe_model(recipe.model);
  const auto require = [&](bool holds, const std::string& need) {
    if (holds) return;
    throw Error(fmt::format("{}: a model for nuclei must {}; give one that 'tools/dev train' wrote",
                            recipe.model.name(), need));
  };
  require(info.input_channels == 3 || info.input_channels == 1, "take RGB, or one channel");
  require(info.outputs == vote_maps && info.output_channels == 4,
          fmt::format("have the outputs {}", vote_maps));
  require(info.mpp >= 0.1 && info.mpp <= 2, "state an mpp from 0.1 to 2");
}

Segmentation segment_by_network(const Image& image, const LearnedRecipe& recipe,
                                const std::optional<Image>& tissue) {
  check_recipe(recipe);
  const Resource& model = recipe.model;
  const double trained = describe_model(model).mpp.value();
  const auto suits = [&](Index pixels, double mpp) {
    // A tiny image cannot be resampled more exactly than to a pixel.
    return std::abs(mpp / trained - 1) <= 0.11 + 1 / static_cast<double>(pixels);
  };
  const std::optional<PerAxis> pixel = image.info().mpp;
  if (!pixel || !suits(image.size().width, pixel->x) || !suits(image.size().height, pixel->y)) {
    throw UsageError(fmt::format(
        "the learned method needs an image with pixels of {} um; state its size, and resize it",
        trained));
  }
  // The second gate spares the network the tiles that are glass.
  const double glass = image.format().channels == 1 ? 0 : 255;
  const Image maps = tissue ? keep_where(infer(keep_where(image, *tissue, glass), model), *tissue)
                            : infer(image, model);
  constexpr double least_square_micrometres = 2.75;
  const Objects nuclei =
      group_votes(maps, {recipe.min_confidence, least_square_micrometres / (pixel->x * pixel->y)});
  return {label(nuclei) > 0, nuclei, maps};
}

}  // namespace tilewave
