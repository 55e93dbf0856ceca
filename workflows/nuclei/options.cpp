#include "tilewave/workflows/nuclei/options.hpp"

#include <fmt/core.h>

#include "tilewave/workflows/nuclei/fields.hpp"

namespace tilewave {
namespace {

bool has_own_resolution(const NucleiOptions& options) {
  return options.working_mpp != NucleiOptions().working_mpp;
}

}  // namespace

std::string name_of(NucleiMethod method) {
  return std::array{"learned", "stain", "morphological", "labels"}.at(static_cast<int>(method));
}

std::string name_of(SecondStain stain) { return stain == SecondStain::dab ? "hdab" : "he"; }

NucleiMethod NucleiOptions::chosen_method() const {
  if (method) return *method;
  if (!labels.empty()) return NucleiMethod::labels;
  if (!learned_fields().are_usual(learned)) return NucleiMethod::learned;
  if (!stain_fields().are_usual(stain)) return NucleiMethod::stain;
  if (!morphological_fields().are_usual(morphological)) return NucleiMethod::morphological;
  return has_own_resolution(*this) ? NucleiMethod::stain : NucleiMethod::learned;
}

double NucleiOptions::chosen_mpp() const {
  if (chosen_method() != NucleiMethod::learned) return working_mpp;
  return describe_model(learned.model).mpp.value();
}

std::optional<SecondStain> NucleiOptions::stated_stain() const {
  return !second_stain && measure.second_stain == SecondStain::dab ? SecondStain::dab
                                                                   : second_stain;
}

bool NucleiOptions::suits_dab() const {
  return normalisation == Normalisation::none && chosen_method() != NucleiMethod::morphological;
}

NucleiOptions NucleiOptions::settled() const {
  NucleiOptions options = *this;
  options.method = chosen_method();
  options.working_mpp = chosen_mpp();
  options.second_stain = stated_stain();
  options.measure.second_stain =
      stated_stain().value_or(suits_dab() ? SecondStain::dab : SecondStain::eosin);
  return options;
}

void check_options(const NucleiOptions& options) {
  check_recipe(options.learned);
  check_recipe(options.stain);
  check_recipe(options.morphological);
  survey_fields().check(options);
  analysis_fields().check(options);
  if (has_own_resolution(options) && options.working_mpp != options.chosen_mpp()) {
    throw UsageError(fmt::format(
        "the learned method works at its model's {} um; --working-mpp needs another --method",
        options.chosen_mpp()));
  }
  if (options.chosen_method() == NucleiMethod::labels && has_own_resolution(options))
    throw UsageError("labels are measured at their own resolution; leave --working-mpp out");
  if (!options.labels.empty() && options.chosen_method() != NucleiMethod::labels)
    throw UsageError("labels take the place of a segmentation; leave --method and its options out");
  if (const auto& grades = options.study.dab_grades;
      grades && !(options.measure.dab_threshold < grades->at(0) && grades->at(0) < grades->at(1)))
    throw UsageError("the three values of dab-threshold must rise, as in 0.2,0.4,0.6");
  if (!(options.outputs.density_um >= 10 && options.outputs.density_um <= 1e4))
    throw UsageError(
        fmt::format("density-um must be from 10 to 10000, not {}", options.outputs.density_um));
  if (options.study.neighbours_um && options.study.neighbours_um->empty())
    throw UsageError("neighbours-um needs a distance");
  if (options.region && options.region->empty()) throw UsageError("the region has no pixels");
  if (options.normalisation == Normalisation::none && !options.normalisation_target.empty())
    throw UsageError("a target image needs --normalize reinhard or macenko");
  if (options.stated_stain() == SecondStain::dab && !options.suits_dab()) {
    throw UsageError(
        "--stains hdab needs --method learned or stain, and --normalize none; the others are for "
        "H&E");
  }
}

}  // namespace tilewave
