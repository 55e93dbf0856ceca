#include <fmt/format.h>

#include "cli/options.hpp"

namespace tilewave::cli {
namespace {

std::string input_name(const InputRule& rule) {
  std::string name = rule.name;
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::string input_help(const InputRule& rule) {
  if (rule.kind == NodeKind::objects)
    return "A label image, or a mask whose 8-connected parts are the objects";
  return rule.types == std::vector{SampleType::binary} ? "A mask; non-zero pixels are set"
                                                       : "An image";
}

/// What could be numbers is never taken for a name.
bool names_a_file(const std::string& text) {
  std::error_code ignored;
  return text.find_first_not_of("0123456789+-.eE,;/ \t\r\n") != std::string::npos &&
         (std::filesystem::exists(text, ignored) || text.ends_with(".txt") ||
          text.ends_with(".csv"));
}

void add_declared(CLI::App& app, const Declaration& declared, ApplyCommand& command) {
  for (const InputRule& rule : declared.inputs) {
    add_text(app, input_name(rule), "FILE", input_help(rule), [&](const std::string& text) {
      command.inputs.emplace_back(text);
    })->required();
  }
  add_path(app, "-o,--output", "FILE",
           fmt::format("An image as {}; a table as {}; numbers as .txt",
                       suffixes_of_written_images(), suffixes_of_written_tables()),
           command.output)
      ->required();
  for (const Parameter& parameter : declared.parameters) {
    add_text(app, "--" + parameter.name, type_of(parameter), help_of(parameter),
             [&](const std::string& text) {
               const bool is_file = parameter.is_array && names_a_file(text);
               if (is_file || parameter.read_resource || parameter.is_polygons)
                 command.argument_files.emplace_back(text);
               command.arguments.emplace(parameter.name,
                                         is_file ? Argument(read_array(text)) : text);
             })
        ->required(!parameter.fallback);
  }
  if (declared.inputs[0].kind == NodeKind::objects)
    add_choice(app, "--objects", "What such a file holds; one value besides 0 is taken for a mask",
               {"auto", "mask", "labels"}, command.objects);
  add_mpp(app, command.mpp);
  add_scene_and_plane(app, command.open);
}

void add_decomposition(CLI::App& app, CommonOptions& common) {
  add_choice(app, "--decomposition", "How ranks share lines: whole, or as a pipeline through tiles",
             {to_string(Decomposition::automatic), to_string(Decomposition::slice),
              to_string(Decomposition::mesh)},
             common.run.decomposition);
}

void add_operation(CLI::App& apply, const Operation& operation, ApplyCommand& command,
                   Request& request) {
  CLI::App& app =
      *apply.add_subcommand(operation.declaration().name, operation.declaration().summary);
  add_declared(app, operation.declaration(), command);
  add_zarr_version(app, request.common);
  add_common(app, request.common);
  if (operation.declaration().name == "diffuse") add_decomposition(app, request.common);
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

/// A command of its own for the operation of that name.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& summary,
                      ApplyCommand& command) {
  CLI::App& own = *app.add_subcommand(name, summary);
  for (const Operation* operation : operations()) {
    if (operation->declaration().name == name) command.operation = operation;
  }
  add_declared(own, command.operation->declaration(), command);
  return own;
}

}  // namespace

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
  CLI::App& lines = add_command(
      app, "lines", "Find lines or edges, and write their strength as float32", command.detection);
  add_path(lines, "--orientation", "FILE", "Write the best filter's direction, in degrees",
           command.best_filter[0]);
  add_path(lines, "--scale", "FILE", "Write its standard deviation across the line",
           command.best_filter[1]);
  add_path(lines, "--length", "FILE", "Write that along the line", command.best_filter[2]);
  add_zarr_version(lines, request.common);
  add_common(lines, request.common);
  lines.callback([&] { request.command = command; });
}

void add_diffuse(CLI::App& app, ApplyCommand& command, Request& request) {
  CLI::App& diffuse =
      add_command(app, "diffuse", "Smooth noise and keep edges, in 2-D or 3-D", command);
  add_decomposition(diffuse, request.common);
  add_zarr_version(diffuse, request.common);
  add_common(diffuse, request.common);
  diffuse.callback([&] { request.command = command; });
}

void add_regions(CLI::App& app, RegionsCommand& command, Request& request) {
  CLI::App& regions =
      add_command(app, "regions", "Find regions of similar colour, and paint each with its mean",
                  command.sweep);
  add_path(regions, "--labels", "FILE", "Write each pixel's region, as int32", command.labels);
  add_path(regions, "--table", "FILE", "Write each region's position, area and mean, as CSV",
           command.table);
  add_zarr_version(regions, request.common);
  add_common(regions, request.common);
  regions.callback([&] { request.command = command; });
}

}  // namespace tilewave::cli
