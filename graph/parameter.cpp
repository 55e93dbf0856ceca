#include "tilewave/graph/parameter.hpp"

#include <fmt/ranges.h>

#include "tilewave/core/error.hpp"
#include "tilewave/io/text/annotations.hpp"

namespace tilewave {
namespace {

double checked_number(const Parameter& parameter, const Argument& argument) {
  const double number = argument.number().value_or(NAN);
  if (number >= parameter.lowest && number <= parameter.highest &&
      (!parameter.whole || (number == std::floor(number) && std::abs(number) < 9e18))) {
    return number;
  }
  std::string range = parameter.whole ? "a whole number" : "a number";
  if (std::isfinite(parameter.lowest)) range += fmt::format(" from {}", parameter.lowest);
  if (std::isfinite(parameter.highest)) range += fmt::format(" up to {}", parameter.highest);
  throw UsageError(fmt::format("{}{} must be {}, not {}",
                               parameter.is_array ? "each value of " : "", parameter.name, range,
                               argument.text()));
}

Array array_of(const Parameter& parameter, const Argument& argument) {
  if (argument.array() != nullptr) return *argument.array();
  if (const std::optional<double> number = argument.number()) return {*number};
  try {
    return Array::parse(argument.text());
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", parameter.name, error.what()));
  }
}

std::vector<Polygon> polygons_in(const std::string& file) {
  std::vector<Polygon> all;
  for (const Annotation& annotation : read_annotations(file)) {
    if (!annotation.cut_outs.empty())
      throw UsageError(file + ": only 'nuclei --roi' takes negative regions; remove them");
    all.insert(all.end(), annotation.polygons.begin(), annotation.polygons.end());
  }
  return all;
}

}  // namespace

Argument Parameter::checked(const Argument& argument) const {
  if (is_path || is_text) return argument;
  if (is_polygons) return argument.polygons() != nullptr ? argument : polygons_in(argument.text());
  if (read_resource) {
    const bool is_built_in = fallback && argument.text() == fallback->text();
    if (is_built_in || argument.resource() != nullptr) return argument;
    return read_resource(argument.text());
  }
  if (!choices.empty()) {
    if (std::count(choices.begin(), choices.end(), argument.text()) > 0) return argument.text();
    throw UsageError(
        fmt::format("{} must be {}, not {}", name, fmt::join(choices, " or "), argument.text()));
  }
  if (!is_array) return checked_number(*this, argument);
  Array array = array_of(*this, argument);
  for (const double number : array.values()) checked_number(*this, number);
  return array;
}

}  // namespace tilewave
