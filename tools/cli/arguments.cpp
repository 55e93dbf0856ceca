#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/options.hpp"
#include "cli/quantities.hpp"

namespace tilewave::cli {
namespace {

std::string input_name(const InputRule& rule) {
  std::string name = rule.name;
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::string input_help(const InputRule& rule) {
  if (rule.kind == NodeKind::objects)
    return "A mask; its 8-connected non-zero parts are the objects";
  return rule.types == std::vector{SampleType::binary} ? "A mask; non-zero pixels are set"
                                                       : "An image";
}

void add_declared(CLI::App& app, const Declaration& declared, ApplyCommand& command) {
  for (const InputRule& rule : declared.inputs) {
    add_text(app, input_name(rule), "FILE", input_help(rule), [&](const std::string& text) {
      command.inputs.emplace_back(text);
    })->required();
  }
  add_path(app, "-o,--output", "FILE", "Its extension chooses the format", command.output)
      ->required();
  for (const Parameter& parameter : declared.parameters) {
    const std::string type =
        parameter.choices.empty() ? "NUMBER" : fmt::format("{}", fmt::join(parameter.choices, "|"));
    const std::string fallback =
        parameter.fallback ? fmt::format(" (default: {})", parameter.fallback->text()) : "";
    add_text(app, "--" + parameter.name, parameter.is_array ? "A,B;C,D" : type,
             parameter.help + fallback,
             [&](const std::string& text) { command.arguments.emplace(parameter.name, text); })
        ->required(!parameter.fallback);
  }
  add_mpp(app, command.mpp);
}

void add_operation(CLI::App& apply, const Operation& operation, ApplyCommand& command,
                   Request& request) {
  CLI::App& app =
      *apply.add_subcommand(operation.declaration().name, operation.declaration().summary);
  add_declared(app, operation.declaration(), command);
  add_common(app, request.common);
  app.callback([&] {
    command.operation = &operation;
    request.command = command;
  });
}

std::string list_operations() {
  std::string text;
  for (const Operation* operation : applicable_operations()) {
    std::string usage = operation->declaration().name;
    for (const InputRule& rule : operation->declaration().inputs) usage += ' ' + input_name(rule);
    text += fmt::format("{:<36} {}\n", usage, operation->declaration().summary);
  }
  return text;
}

void add_apply(CLI::App& app, ApplyCommand& command, Request& request) {
  CLI::App& apply = *app.add_subcommand("apply", "Run one operation on image files");
  const CLI::Option* list = apply.add_flag("--list")->description("List the operations");
  const CLI::Option* reference =
      apply.add_flag("--reference")->description("Describe them all, in Markdown");
  apply.require_subcommand(0, 1);
  for (const Operation* operation : applicable_operations())
    add_operation(apply, *operation, command, request);
  apply.callback([&apply, list, reference, &request] {
    if (list->count() > 0) {
      request.command = PrintCommand{list_operations()};
    } else if (reference->count() > 0) {
      request.command = PrintCommand{operations_reference()};
    } else if (apply.get_subcommands().empty()) {
      throw UsageError("apply needs an operation; see 'tilewave apply --list'");
    }
  });
}

void add_lines(CLI::App& app, LinesCommand& command, Request& request) {
  CLI::App& lines =
      *app.add_subcommand("lines", "Find lines or edges, and write their strength as float32");
  for (const Operation* operation : operations()) {
    if (operation->declaration().name == "lines") command.detection.operation = operation;
  }
  add_declared(lines, command.detection.operation->declaration(), command.detection);
  add_path(lines, "--orientation", "FILE", "Write the best filter's direction, in degrees",
           command.best_filter[0]);
  add_path(lines, "--scale", "FILE", "Write its standard deviation across the line",
           command.best_filter[1]);
  add_path(lines, "--length", "FILE", "Write that along the line", command.best_filter[2]);
  add_common(lines, request.common);
  lines.callback([&] { request.command = command; });
}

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
  add_common(cores, request.common);
  cores.callback([&] { request.command = command; });
}

void add_synth(CLI::App& app, SynthCommand& command, Request& request) {
  CLI::App& synth = *app.add_subcommand("synth", "Make a synthetic H&E slide");
  add_path(synth, "-o,--output", "FILE", "Ending in .svs, .ome.tif, .png or .jpg", command.output)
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

void add_calibrate(CLI::App& app, CalibrateCommand& command, Request& request) {
  CLI::App& calibrate =
      *app.add_subcommand("calibrate", "Fill the performance models for this machine");
  calibrate.add_flag("--reset", command.reset, "Only remove the models");
  calibrate.add_flag("--show", command.show, "Only compare their predictions with measured times");
  add_resources(calibrate, request.common);
  calibrate.callback([&] { request.command = command; });
}

void add_info(CLI::App& app, InfoCommand& command, Request& request) {
  CLI::App& info =
      *app.add_subcommand("info", "Describe an image file, or else this build and its workers");
  add_path(info, "FILE", "FILE", "An image", command.file);
  info.add_flag("--json", command.json, "Print JSON");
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
