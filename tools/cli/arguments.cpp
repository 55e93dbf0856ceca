#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/options.hpp"
#include "cli/quantities.hpp"

namespace tilewave::cli {
namespace {

void add_cores(CLI::App& app, CoresCommand& command, Request& request) {
  CLI::App& cores =
      *app.add_subcommand("cores", "Find a tissue microarray's cores, for 'nuclei --roi'");
  add_path(cores, "INPUT", "FILE", "A slide or picture", command.input)->required();
  add_path(cores, "-o,--output", "FILE", "The cores, as CSV", command.output)->required();
  add_path(cores, "--picture", "FILE", "Draw them and their grid, as PNG or JPEG", command.picture);
  add_number(cores, "--radius", "Of a core, in full-resolution pixels (default: estimated)",
             [&](double radius) { command.options.radius = radius; });
  add_number(cores, "--contrast", "How much darker than the glass tissue is (default: 4 of 255)",
             [&](double contrast) { command.options.contrast = contrast; });
  add_scene_and_plane(cores, command.options.open);
  add_common(cores, request.common);
  cores.callback([&] { request.command = command; });
}

void add_synth(CLI::App& app, SynthCommand& command, Request& request) {
  CLI::App& synth = *app.add_subcommand("synth", "Make a synthetic H&E slide");
  add_path(synth, "-o,--output", "FILE", "Ending in " + suffixes_of_written_images(),
           command.output)
      ->required();
  add_text(synth, "--size", "WxH", "In pixels of 0.5 um", [&](const std::string& text) {
    command.size = parse_size(text);
  })->required();
  add_number(synth, "--seed", "Another seed gives another slide (default: 1)", [&](double seed) {
    if (!(seed >= 0 && seed < 0x1p53) || seed != std::floor(seed)) {
      throw UsageError(fmt::format("--seed must be a whole number from 0 to 2^53, not {}", seed));
    }
    command.seed = static_cast<std::uint64_t>(seed);
  });
  add_zarr_version(synth, request.common);
  add_common(synth, request.common);
  synth.callback([&] { request.command = command; });
}

void add_partition(CLI::App& app, PartitionCommand& command, Request& request) {
  CLI::App& partition =
      *app.add_subcommand("partition", "Plan how ranks would divide a slide, without running");
  add_path(partition, "INPUT", "FILE", "A slide or picture", command.input)->required();
  add_path(partition, "-o,--output", "FILE", "The plan, as JSON", command.output)->required();
  add_whole_number(partition, "--parts", "How many ranks", 1, 1 << 16,
                   [&](Index parts) { command.parts = parts; });
  add_text(partition, "--speeds", "LIST", "One for each part, such as 1,1,4 (default: all alike)",
           [&](const std::string& list) { command.speeds = parse_speeds(list); });
  add_path(partition, "--picture", "FILE", "Draw the parts over the slide, as PNG or JPEG",
           command.picture);
  add_survey(partition, command.options);
  add_division(partition, request.common);
  add_resources(partition, request.common);
  partition.callback([&] {
    if (command.speeds.empty()) command.speeds.assign(command.parts, 1);
    if (command.speeds.empty())
      throw UsageError("--parts is required; see 'tilewave partition --help'");
    if (command.parts != 0 && command.parts != std::ssize(command.speeds)) {
      throw UsageError(fmt::format("--speeds has {} numbers, but --parts is {}",
                                   command.speeds.size(), command.parts));
    }
    request.command = command;
  });
}

void add_info(CLI::App& app, InfoCommand& command, Request& request) {
  CLI::App& info =
      *app.add_subcommand("info", "Describe an image file, or else this build and its workers");
  add_path(info, "FILE", "FILE", "An image", command.file);
  info.add_flag("--json", command.json, "Print JSON");
  add_scene_and_plane(info, command.open);
  info.callback([&] { request.command = command; });
}

/// CLI11 complains of what is missing before it names what it did not know, which is the cause.
std::string explain(const CLI::ParseError& error, const CLI::App& app) {
  std::string command = "tilewave";
  const CLI::App* deepest = &app;
  while (!deepest->get_subcommands().empty()) {
    deepest = deepest->get_subcommands().front();
    command += ' ' + deepest->get_name();
  }
  std::string cause = error.what();
  if (const std::vector<std::string> unknown = app.remaining(true); !unknown.empty()) {
    const bool is_flag = unknown[0].starts_with('-');
    const char* kind = deepest == &app ? "command" : "argument";
    if (deepest->get_name() == "apply") kind = "operation";
    cause = fmt::format("unknown {} '{}'", is_flag ? "option" : kind, unknown[0]);
  }
  return fmt::format("{}; see '{} --help'", cause, command);
}

}  // namespace

Request parse_arguments(int argc, char** argv) {
  Request request;
  NucleiCommand nuclei;
  ApplyCommand apply;
  LinesCommand lines;
  ApplyCommand diffuse;
  RegionsCommand regions;
  CoresCommand cores;
  SynthCommand synth;
  PartitionCommand partition;
  CalibrateCommand calibrate;
  InfoCommand info;
  CLI::App app("Tilewave runs image analysis on images too large for memory, without tile seams.",
               "tilewave");
  app.footer("Workers come from StarPU's variables, such as STARPU_NCPU, and ranks from mpirun.");
  app.set_version_flag("--version", "tilewave " + version());
  app.require_subcommand(1);
  add_nuclei(app, nuclei, request);
  add_apply(app, apply, request);
  add_lines(app, lines, request);
  add_diffuse(app, diffuse, request);
  add_regions(app, regions, request);
  add_cores(app, cores, request);
  add_partition(app, partition, request);
  add_calibrate(app, calibrate, request);
  add_info(app, info, request);
  add_synth(app, synth, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    std::ostringstream text;
    app.exit(success, text);
    request.command = PrintCommand{text.str()};
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain(error, app));
  }
  return request;
}

}  // namespace tilewave::cli
