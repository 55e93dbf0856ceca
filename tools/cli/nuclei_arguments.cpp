#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace tilewave::cli {
namespace {

constexpr const char* learned_group = "The learned method";
constexpr const char* stain_group = "The stain method";
constexpr const char* morphological_group = "The morphological method, in pixels of 0.5 um";

void parse_outputs(const std::string& list, NucleiOutputs& outputs) {
  const std::map<std::string, bool*> switches{{"table", &outputs.table},
                                              {"geojson", &outputs.geojson},
                                              {"labels", &outputs.labels},
                                              {"mask", &outputs.mask},
                                              {"overlay", &outputs.overlay}};
  for (const auto& [name, is_on] : switches) *is_on = false;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    std::erase(name, ' ');
    if (!switches.contains(name)) {
      throw UsageError(
          fmt::format("--write takes table, geojson, labels, mask and overlay, not '{}'", name));
    }
    *switches.at(name) = true;
  }
}

void add_outputs(CLI::App& app, NucleiCommand& command) {
  NucleiOutputs& outputs = command.options.outputs;
  add_path(app, "-o,--output", "DIR", "Gets summary.csv, and a directory for each slide",
           command.output)
      ->required();
  add_text(app, "--write", "LIST",
           "Of table,geojson,labels,mask,overlay (default: table,geojson,overlay)",
           [&](const std::string& list) { parse_outputs(list, outputs); });
  app.add_flag("--gzip", outputs.gzip, "Compress the GeoJSON");
  add_whole_number(app, "--split", "Split the GeoJSON into files of this many nuclei", 1,
                   Index{1} << 40, [&](Index nuclei) { outputs.nuclei_per_file = nuclei; });
  app.add_flag("--resume", command.options.resume,
               "Skip slides that are finished, with the same input and parameters");
}

void add_field(CLI::App& app, const std::string& name, const char* help, double& field) {
  add_number(app, "--" + name, fmt::format("{} (default: {})", help, field),
             [&field](double value) { field = value; });
}

void add_analysis(CLI::App& app, NucleiOptions& options) {
  add_choice(app, "--stains", "Haematoxylin with eosin, or with DAB as for Ki67",
             {"auto", "he", "hdab"}, [&](int place) {
               if (place > 0) options.second_stain = static_cast<SecondStain>(place - 1);
             });
  add_field(app, "dab-threshold", "The mean optical density from which a brown nucleus is positive",
            options.measure.dab_threshold);
  add_choice(app, "--normalize", "How colours are normalised first",
             {"none", "reinhard", "macenko"}, options.normalisation);
  add_path(app, "--target", "FILE", "The image to normalise to (default: a typical H&E)",
           options.normalisation_target);
  add_choice(app, "--features", "What is measured", {"basic", "full"}, options.measure.features);
  add_field(app, "ring-width-um", "Of the ring around a nucleus, in full features",
            options.measure.ring_width);
}

template <class Recipe>
void add_recipe(CLI::App& app, const char* group,
                std::span<const RecipeParameter<Recipe>> parameters, Recipe& recipe) {
  app.option_defaults()->group(group);
  for (const auto& parameter : parameters)
    add_field(app, parameter.name, parameter.help, recipe.*parameter.field);
}

/// The first option of a method that was given, or null.
const CLI::Option* option_of(const CLI::App& app, NucleiMethod method) {
  const char* group =
      std::array{learned_group, stain_group, morphological_group}.at(static_cast<int>(method));
  const auto given = app.get_options([&](const CLI::Option* option) {
    return option->get_group() == group && option->count() > 0;
  });
  return given.empty() ? nullptr : given[0];
}

void choose_method(const CLI::App& app, NucleiOptions& options) {
  const CLI::Option* chooser = nullptr;
  for (const NucleiMethod method :
       {NucleiMethod::learned, NucleiMethod::stain, NucleiMethod::morphological}) {
    const CLI::Option* option = option_of(app, method);
    if (option == nullptr || options.method == method) continue;
    if (options.method) {
      throw UsageError(fmt::format(
          "{} needs --method {}{}; see 'tilewave nuclei --help'", option->get_name(),
          name_of(method), chooser != nullptr ? ", but " + chooser->get_name() + " another" : ""));
    }
    options.method = method;
    chooser = option;
  }
}

/// An option that would do nothing is more likely a mistake than meant.
void refuse_idle_options(const CLI::App& app, const NucleiOptions& options) {
  const auto require = [&](const std::string& name, bool holds, const char* needed) {
    if (app.count(name) > 0 && !holds)
      throw UsageError(fmt::format("{} needs {}; see 'tilewave nuclei --help'", name, needed));
  };
  require("--dab-threshold", options.second_stain != SecondStain::eosin && options.suits_dab(),
          "--stains hdab");
  require("--ring-width-um", options.measure.features == Features::full, "--features full");
  for (const char* name : {"--gzip", "--split"})
    require(name, options.outputs.geojson, "geojson in --write");
}

}  // namespace

void add_nuclei(CLI::App& app, NucleiCommand& command, Request& request) {
  CLI::App& nuclei = *app.add_subcommand("nuclei", "Segment and measure the nuclei of slides");
  add_text(nuclei, "INPUT", "FILE", "Slides or pictures, or folders or lists of them",
           [&](const std::string& text) { command.inputs.emplace_back(text); })
      ->required()
      ->expected(1, -1)
      ->allow_extra_args();
  nuclei.add_flag("-r,--recursive", command.recursive, "Take the slides in subfolders too");
  add_outputs(nuclei, command);
  add_survey(nuclei, command.options);
  add_analysis(nuclei, command.options);
  add_common(nuclei, request.common);
  add_recipe(nuclei, learned_group, learned_parameters(), command.options.learned);
  add_path(nuclei, "--model", "FILE", "Other weights than the built-in ones", command.model);
  add_recipe(nuclei, stain_group, stain_parameters(), command.options.stain);
  add_recipe(nuclei, morphological_group, morphological_parameters(),
             command.options.morphological);
  nuclei.callback([&] {
    choose_method(nuclei, command.options);
    check_options(command.options);
    refuse_idle_options(nuclei, command.options);
    request.command = command;
  });
}

}  // namespace tilewave::cli
