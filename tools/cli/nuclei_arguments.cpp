#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace tilewave::cli {
namespace {

constexpr std::array methods{NucleiMethod::learned, NucleiMethod::stain,
                             NucleiMethod::morphological, NucleiMethod::labels};

std::string group_of(NucleiMethod method) {
  return fmt::format("The {} method{}", name_of(method),
                     method == NucleiMethod::morphological ? ", in pixels of 0.5 um" : "");
}

void parse_outputs(const std::string& list, NucleiOutputs& outputs) {
  const std::map<std::string, bool*> switches{
      {"table", &outputs.table},    {"geojson", &outputs.geojson}, {"labels", &outputs.labels},
      {"mask", &outputs.mask},      {"overlay", &outputs.overlay}, {"parquet", &outputs.parquet},
      {"density", &outputs.density}};
  for (const auto& [name, is_on] : switches) *is_on = false;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    std::erase(name, ' ');
    if (!switches.contains(name)) {
      throw UsageError(fmt::format(
          "--write takes table, geojson, parquet, labels, mask, density and overlay, not '{}'",
          name));
    }
    *switches.at(name) = true;
  }
}

void add_outputs(CLI::App& app, NucleiOutputs& outputs) {
  add_text(app, "--write", "LIST",
           "Of table,geojson,parquet,labels,mask,density,overlay (default: table,geojson,overlay)",
           [&](const std::string& list) { parse_outputs(list, outputs); });
  app.add_flag("--gzip", outputs.gzip, "Compress the GeoJSON");
  add_whole_number(app, "--split", "Split the GeoJSON into files of this many nuclei", 1,
                   Index{1} << 40, [&](Index nuclei) { outputs.nuclei_per_file = nuclei; });
  add_text(app, "--geojson-columns", "basic|all",
           "Whether it also has those of --features and of each channel (default: basic)",
           [&](const std::string& text) {
             if (text != "basic" && text != "all")
               throw UsageError("--geojson-columns must be basic or all, not " + text);
             outputs.all_geojson_columns = text == "all";
           });
  add_number(app, "--density-um", "The size of the density map's pixels (default: 100)",
             [&](double size) { outputs.density_um = size; });
}

/// The first option of a method that was given, or null.
const CLI::Option* option_of(const CLI::App& app, NucleiMethod method) {
  const auto given = app.get_options([&](const CLI::Option* option) {
    return option->get_group() == group_of(method) && option->count() > 0;
  });
  return given.empty() ? nullptr : given[0];
}

void choose_method(const CLI::App& app, NucleiOptions& options) {
  const CLI::Option* chooser = nullptr;
  for (const NucleiMethod method : methods) {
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
  const auto require = [&](const std::string& name, bool holds, const std::string& needed) {
    if (app.count(name) > 0 && !holds)
      throw UsageError(fmt::format("{} needs {}; see 'tilewave nuclei --help'", name, needed));
  };
  for (const Field<NucleiOptions>& field : analysis_fields()) {
    if (field.applies)
      require("--" + field.parameter.name, field.applies(options.settled()), field.needs);
  }
  for (const char* name : {"--gzip", "--split", "--geojson-columns"})
    require(name, options.outputs.geojson, "geojson in --write");
  require("--density-um", options.outputs.density, "density in --write");
}

void add_analysis(CLI::App& app, NucleiOptions& options) {
  add_outputs(app, options.outputs);
  add_survey(app, options);
  add_fields(app, analysis_fields(), options);
}

void add_methods(CLI::App& app, NucleiOptions& options) {
  for (const NucleiMethod method : methods) {
    app.option_defaults()->group(group_of(method));
    add_fields(app, method_fields(method), options);
  }
}

void settle(const CLI::App& app, NucleiOptions& options) {
  choose_method(app, options);
  check_options(options);
  refuse_idle_options(app, options);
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
  add_path(nuclei, "-o,--output", "DIR", "Gets summary.csv, and a directory for each slide",
           command.output)
      ->required();
  nuclei.add_flag(
      "--resume", command.options.resume,
      "Keep the slides and tiles that are finished, with the same input and parameters");
  add_analysis(nuclei, command.options);
  add_common(nuclei, request.common);
  add_path(nuclei, "--plan", "FILE", "Divide the slide as 'tilewave partition' has",
           command.options.plan);
  add_methods(nuclei, command.options);
  nuclei.callback([&] {
    settle(nuclei, command.options);
    request.command = command;
  });
}

void add_calibrate(CLI::App& app, CalibrateCommand& command, Request& request) {
  CLI::App& calibrate =
      *app.add_subcommand("calibrate", "Fill the performance models for this machine");
  add_path(calibrate, "SLIDE", "FILE", "Also learn from a part of this, with the options of nuclei",
           command.slide);
  calibrate.add_flag("--reset", command.reset, "Only remove the models");
  calibrate.add_flag("--show", command.show, "Only compare their predictions with measured times");
  add_resources(calibrate, request.common);
  add_analysis(calibrate, command.options);
  add_methods(calibrate, command.options);
  calibrate.callback([&] {
    settle(calibrate, command.options);
    request.command = command;
  });
}

}  // namespace tilewave::cli
