#include <fmt/ranges.h>

#include "cli/commands.hpp"

namespace tilewave::cli {
namespace {

std::string describe(const InputRule& rule) {
  if (rule.kind != NodeKind::image)
    return fmt::format("`{}` ({})", rule.name, to_string(rule.kind));
  std::vector<std::string> types;
  types.reserve(rule.types.size());
  for (const SampleType type : rule.types) types.push_back(to_string(type));
  std::string text = fmt::format("{}", fmt::join(types, " or "));
  if (types.empty()) text = "any type";
  if (types.size() == static_cast<std::size_t>(SampleType::float32) && types[0] != "binary")
    text = "numeric";
  if (rule.channels > 0)
    text += fmt::format(", {} channel{}", rule.channels, rule.channels > 1 ? "s" : "");
  return fmt::format("`{}` ({})", rule.name, text);
}

std::string values_of(const Parameter& parameter) {
  if (!parameter.choices.empty()) return fmt::format("{}", fmt::join(parameter.choices, ", "));
  if (parameter.read_resource || parameter.is_polygons) return "file";
  if (parameter.is_text) return "text";
  std::string text = parameter.whole ? "whole" : "number";
  if (parameter.is_array) text = "array";
  constexpr double as_good_as_endless = 1e9;
  if (parameter.lowest > -as_good_as_endless) text += fmt::format(" from {}", parameter.lowest);
  if (parameter.highest < as_good_as_endless) text += fmt::format(" up to {}", parameter.highest);
  return text;
}

std::string section_of(const Declaration& declared, bool is_applicable) {
  std::vector<std::string> inputs;
  inputs.reserve(declared.inputs.size());
  for (const InputRule& rule : declared.inputs) inputs.push_back(describe(rule));
  std::string text = fmt::format("\n## {}\n\n{}. Takes {}.", declared.name, declared.summary,
                                 fmt::join(inputs, ", "));
  if (!is_applicable) text += " Only in C++.";
  if (!declared.cpu_only.empty()) text += " It runs on the CPU: " + declared.cpu_only + '.';
  text += declared.parameters.empty()
              ? "\n"
              : "\n\n| Parameter | Meaning | Values | Default |\n|---|---|---|---|\n";
  for (const Parameter& parameter : declared.parameters) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", parameter.name, parameter.help,
                        values_of(parameter),
                        parameter.fallback ? parameter.fallback->text() : "required");
  }
  return text;
}

}  // namespace

std::string operations_reference() {
  std::string text =
      "# Reference of operations\n\n"
      "Written by `tilewave apply --reference > docs/reference.md`, from the operations' "
      "declarations.\n"
      "Each runs as `tilewave apply NAME INPUT... -o FILE --PARAMETER VALUE`. "
      "[Operations](operations.md) has\n"
      "their C++ functions. In an array, commas part numbers, semicolons rows, and slashes "
      "slices.\n";
  const std::vector<const Operation*> applicable = applicable_operations();
  for (const Operation* operation : operations()) {
    text += section_of(operation->declaration(),
                       std::count(applicable.begin(), applicable.end(), operation) > 0);
  }
  return text;
}

}  // namespace tilewave::cli
