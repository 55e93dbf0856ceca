#include "cli/options.hpp"

#include <fmt/format.h>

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

void add_pixel_size(CLI::App& app, const std::string& name, const std::string& help,
                    std::optional<double>& mpp) {
  add_number(app, name, help, [name, &mpp](double value) {
    if (!(value > 0 && value < 1e6))
      throw UsageError(fmt::format("{} must be above 0, such as 0.25, not {}", name, value));
    mpp = value;
  });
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

void add_mpp(CLI::App& app, std::optional<double>& mpp) {
  add_pixel_size(app, "--mpp", "The input's micrometres per pixel, in place of what the file says",
                 mpp);
}

void add_scene_and_plane(CLI::App& app, std::optional<int>& scene, std::optional<int>& plane) {
  add_whole_number(app, "--scene", "Only this image of a file that has several, from 1", 1, 1 << 20,
                   [&scene](Index number) { scene = static_cast<int>(number); });
  add_whole_number(app, "--plane", "Only this focal plane of a slide or a TIFF stack, from 1", 1,
                   1 << 20, [&plane](Index number) { plane = static_cast<int>(number); });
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
  add_mpp(app, options.mpp);
  add_pixel_size(app, "--default-mpp", "The micrometres per pixel of the files that state none",
                 options.default_mpp);
  add_scene_and_plane(app, options.scene, options.plane);
  add_choice(app, "--method", "How nuclei are found; a method's own option chooses it too",
             {"learned", "stain", "morphological"},
             [&](int place) { options.method = static_cast<NucleiMethod>(place); });
  add_number(app, "--working-mpp",
             "Finer input is reduced to these micrometres per pixel; not for the learned method "
             "(default: 0.5)",
             [&](double mpp) { options.working_mpp = mpp; });
  add_text(app, "--region", "X,Y,W,H",
           "Only the nuclei centred in this box of full-resolution pixels",
           [&](const std::string& text) { options.region = parse_region(text); });
  add_path(app, "--roi", "FILE",
           "Only those in these GeoJSON annotations, or cores; or a directory with a file for each "
           "slide",
           options.roi);
  app.add_flag_callback(
      "--no-tissue-mask", [&] { options.tissue_mask = false; }, "Work on the bare glass too");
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
  add_resources(app, common);
  add_path(app, "--report", "FILE", "Write times and counts as JSON", common.report);
  add_path(app, "--trace", "FILE", "Write a timeline of the tasks for Perfetto", common.run.trace);
  add_path(app, "--dot", "FILE", "Write the graph for Graphviz", common.dot);
}

}  // namespace tilewave::cli
