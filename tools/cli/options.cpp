#include "cli/options.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/quantities.hpp"

namespace tilewave::cli {
namespace {

Devices parse_devices(const std::string& text) {
  if (text == "all") return Devices::all;
  if (text == "cpu") return Devices::cpu;
  if (text == "gpu") return Devices::gpu;
  throw UsageError(fmt::format("--devices must be all, cpu or gpu, not '{}'", text));
}

CostFunction parse_cost(const std::string& text) {
  if (text == "content") return cost_by_content;
  if (text == "threshold") return cost_by_threshold;
  if (text == "area") return cost_by_area;
  throw UsageError(fmt::format("--cost must be content, threshold or area, not '{}'", text));
}

const Parameter& survey_parameter(const std::string& name) {
  const auto has_name = [&](const auto& field) { return field.parameter.name == name; };
  return std::find_if(survey_fields().begin(), survey_fields().end(), has_name)->parameter;
}

}  // namespace

CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& type,
                      const std::string& help,
                      const std::function<void(const std::string&)>& take) {
  const auto take_all = [take, name](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      if (text.empty()) throw UsageError(name + " must not be empty");
      take(text);
    }
    return true;
  };
  return app.add_option(name, take_all, help)->type_name(type);
}

CLI::Option* add_path(CLI::App& app, const std::string& name, const std::string& type,
                      const std::string& help, Path& path) {
  return add_text(app, name, type, help, [&path](const std::string& text) { path = text; });
}

CLI::Option* add_number(CLI::App& app, const std::string& name, const std::string& help,
                        const std::function<void(double)>& take) {
  return add_text(app, name, "NUMBER", help, [=](const std::string& text) {
    const std::optional<double> number = Argument(text).number();
    if (!number) throw UsageError(fmt::format("{} must be a number, not '{}'", name, text));
    take(*number);
  });
}

CLI::Option* add_choice(CLI::App& app, const std::string& name, const std::string& help,
                        const std::vector<std::string>& choices,
                        const std::function<void(int)>& take) {
  return add_text(
      app, name, fmt::format("{}", fmt::join(choices, "|")),
      fmt::format("{} (default: {})", help, choices[0]), [=](const std::string& text) {
        const auto chosen = std::find(choices.begin(), choices.end(), text);
        if (chosen == choices.end()) {
          throw UsageError(fmt::format("{} must be {}, not '{}'", name.substr(0, name.find(',')),
                                       fmt::join(choices, " or "), text));
        }
        take(static_cast<int>(chosen - choices.begin()));
      });
}

std::string type_of(const Parameter& parameter) {
  if (parameter.is_text) return "LIST";
  if (parameter.is_array) return parameter.whole ? "X,Y,W,H" : "A,B;C,D|FILE";
  if (parameter.read_resource || parameter.is_path || parameter.is_polygons) return "FILE";
  return parameter.choices.empty() ? "NUMBER"
                                   : fmt::format("{}", fmt::join(parameter.choices, "|"));
}

std::string help_of(const Parameter& parameter) {
  std::string help = parameter.help;
  help[0] = static_cast<char>(std::toupper(help[0]));
  if (!parameter.fallback || parameter.fallback->resource() != nullptr || is_switch(parameter))
    return help;
  return fmt::format("{} (default: {})", help, parameter.fallback->text());
}

void add_parameter(CLI::App& app, const Parameter& parameter,
                   const std::function<void(const Argument&)>& take) {
  if (is_switch(parameter)) {
    const bool is_on = parameter.fallback->text() == parameter.choices[1];
    app.add_flag_callback((is_on ? "--no-" : "--") + parameter.name,
                          [take, other = parameter.choices[is_on ? 0 : 1]] { take(other); },
                          help_of(parameter));
    return;
  }
  add_text(app, "--" + parameter.name, type_of(parameter), help_of(parameter),
           [=](const std::string& text) {
             try {
               take(parameter.checked(text));
             } catch (const UsageError& error) {
               throw UsageError(boost::replace_first_copy(std::string(error.what()), parameter.name,
                                                          "--" + parameter.name));
             }
           });
}

void add_zarr_version(CLI::App& app, CommonOptions& common) {
  add_choice(app, "--zarr-version", "Of an OME-Zarr that is written", {"0.4", "0.5"},
             common.images.zarr_version);
}

void add_mpp(CLI::App& app, std::optional<double>& mpp) {
  add_parameter(app, survey_parameter("mpp"),
                [&mpp](const Argument& value) { mpp = value.number(); });
}

void add_scene_and_plane(CLI::App& app, OpenOptions& open) {
  add_parameter(app, survey_parameter("scene"),
                [&open](const Argument& value) { open.scene = value.number(); });
  add_parameter(app, survey_parameter("plane"),
                [&open](const Argument& value) { open.plane = value.number(); });
}

void add_fields(CLI::App& app, const Fields<NucleiOptions>& fields, NucleiOptions& options) {
  for (const Field<NucleiOptions>& field : fields)
    add_parameter(app, field.parameter, [&](const Argument& value) { field.set(options, value); });
}

CLI::Option* add_whole_number(CLI::App& app, const std::string& name, const std::string& help,
                              Index lowest, Index highest, const std::function<void(Index)>& take) {
  return add_number(app, name, help, [=](double number) {
    if (!(number >= static_cast<double>(lowest) && number <= static_cast<double>(highest)) ||
        number != std::floor(number)) {
      throw UsageError(fmt::format("{} must be a whole number from {} to {}, not {}", name, lowest,
                                   highest, number));
    }
    take(static_cast<Index>(number));
  });
}

void add_survey(CLI::App& app, NucleiOptions& options) {
  add_fields(app, survey_fields(), options);
  add_text(app, "--cost", "content|threshold|area",
           "How a tile's work is estimated (default: content)",
           [&](const std::string& text) { options.cost = parse_cost(text); });
}

void add_division(CLI::App& app, CommonOptions& common) {
  add_whole_number(app, "--tile", "The side of a tile in pixels; results do not depend on it",
                   RunOptions::smallest_tile, RunOptions::largest_tile,
                   [&](Index side) { common.run.tile = side; });
  add_text(app, "--partitioner", "auto|grid|kd|quad|ecb|brb|curve",
           "How ranks divide the tiles (default: auto)",
           [&](const std::string& name) { common.run.partitioner = partitioner_named(name); });
}

void add_resources(CLI::App& app, CommonOptions& common) {
  add_text(app, "--memory", "AMOUNT", "Per rank, such as 2G (default: half of the machine's)",
           [&](const std::string& text) { common.runtime.memory_bytes = parse_memory(text); });
  add_path(app, "--scratch", "DIR",
           "Where data beyond the memory go (default: the temporary directory)",
           common.runtime.scratch);
  add_whole_number(
      app, "--rank-timeout",
      "Seconds of a rank's silence that end the job; 0 for none (default: 60)", 0, 1'000'000,
      [&](Index seconds) { common.runtime.rank_timeout_seconds = static_cast<double>(seconds); });
  app.add_flag("-q,--quiet", common.quiet, "Print only errors and warnings");
}

void add_common(CLI::App& app, CommonOptions& common) {
  app.option_defaults()->group("Running");
  add_division(app, common);
  add_whole_number(app, "--ghost",
                   "Look only this many pixels beyond a tile: fewer passes, but seams", 0,
                   RunOptions::widest_ghost, [&](Index width) { common.run.ghost = width; });
  add_text(app, "--devices", "all|cpu|gpu",
           "What runs the operations that a GPU can (default: all)",
           [&](const std::string& text) { common.run.devices = parse_devices(text); });
  app.add_flag("--skip-bad-tiles", common.run.skip_bad_tiles,
               "Take tiles that cannot be decoded as background, and list them in the report");
  app.add_flag_function(
      "--move-work,!--no-move-work", [&](std::int64_t count) { common.run.moves_work = count > 0; },
      "Move tiles from slow ranks to fast ones (default, but for --plan)");
  add_resources(app, common);
  CLI::Option* dry_run = app.add_flag("--dry-run", common.dry_run,
                                      "Only print the time, memory and disk that it would take");
  add_whole_number(app, "--ranks", "For a dry run: so many ranks like this process", 1, 1 << 16,
                   [&](Index ranks) { common.ranks = static_cast<int>(ranks); })
      ->needs(dry_run);
  add_path(app, "--report", "FILE", "Write times and counts as JSON", common.report);
  add_path(app, "--trace", "FILE", "Write a timeline of the tasks for Perfetto", common.run.trace);
  add_path(app, "--dot", "FILE", "Write the graph for Graphviz", common.dot);
}

}  // namespace tilewave::cli
