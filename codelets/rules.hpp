#pragma once

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/core/geometry/lengths.hpp"
#include "tilewave/graph/fields.hpp"
#include "tilewave/graph/operation.hpp"

/// Inputs and parameters that many declarations share.
namespace tilewave::detail {

inline Declaration unlisted(Declaration declaration) {
  declaration.is_unlisted = true;
  return declaration;
}

/// An unlisted step, on images that its one user has checked.
inline Declaration step_of(std::string name, int images, Cost cost,
                           std::function<Node(const Call&)> build,
                           std::vector<Parameter> parameters = {}) {
  return unlisted({.name = std::move(name),
                   .inputs = std::vector<InputRule>(images, {"image"}),
                   .parameters = std::move(parameters),
                   .cost = std::move(cost),
                   .build = std::move(build)});
}

inline std::vector<Parameter> operator+(std::vector<Parameter> parameters, Parameter more) {
  parameters.push_back(std::move(more));
  return parameters;
}

inline std::vector<SampleType> numeric_types() {
  return {SampleType::uint8, SampleType::uint16, SampleType::int16, SampleType::int32,
          SampleType::float32};
}

inline InputRule mask_input(std::string name = "mask") {
  return {std::move(name), {SampleType::binary}};
}

inline InputRule grey_input(std::string name = "image") {
  return {std::move(name), numeric_types(), 1};
}

inline InputRule rgb_input(std::string name = "image") {
  return {std::move(name), {SampleType::uint8}, 3};
}

inline InputRule statistic_input(std::string name) {
  return {.name = std::move(name), .kind = NodeKind::statistic};
}

inline InputRule objects_input(std::string name = "objects") {
  return {.name = std::move(name), .kind = NodeKind::objects};
}

inline InputRule table_input() { return {.name = "table", .kind = NodeKind::table}; }

/// For a result whose channels mean something else than its input's.
inline const std::vector<std::string> no_names;

/// Why work on objects and rows has no CUDA kernel.
constexpr const char* no_pixels = "it reads no pixel, and the objects are in main memory";

inline Parameter connectivity_parameter(Connectivity fallback, const std::string& of_what) {
  return {.name = "connectivity",
          .help = "of " + of_what +
                  ": 4 or 6 joins pixels by their sides, 8 or 26 also by their corners",
          .fallback = fallback,
          .choices = {"4", "8", "6", "26"}};
}

inline Connectivity connectivity_of(const Call& call) {
  return from_argument<Connectivity>(call.arguments().at("connectivity"), {});
}

/// A choice whose names are in the order of an enumeration's values.
template <class Enum>
struct Choice {
  Parameter parameter(Enum fallback) const {
    return {.name = name, .help = help, .fallback = (*this)(fallback), .choices = choices};
  }
  const std::string& operator()(Enum value) const { return choices.at(static_cast<int>(value)); }
  Enum of(const Call& call) const {
    const auto chosen = std::find(choices.begin(), choices.end(), call.text(name));
    return static_cast<Enum>(chosen - choices.begin());
  }

  std::string name;
  std::string help;
  std::vector<std::string> choices;
};

inline const Choice<SampleType> type_choice{
    "type", "of the result", {"binary", "uint8", "uint16", "int16", "int32", "float32"}};

inline const Choice<BorderRule> border_choice{
    "border", "what lies beyond the image", {"constant", "nearest", "reflect", "mirror"}};

inline std::vector<Parameter> with_border(std::vector<Parameter> parameters,
                                          BorderRule fallback = BorderRule::nearest) {
  parameters.push_back(border_choice.parameter(fallback));
  parameters.push_back({"fill", "the value of a constant border", 0});
  return parameters;
}

inline Arguments with_border(const Border& border, Arguments arguments) {
  arguments.insert({{"border", border_choice(border.rule)}, {"fill", border.value}});
  return arguments;
}

inline Border border_of(const Call& call) { return {border_choice.of(call), call.number("fill")}; }

/// Its numbers are finite, even as floats.
inline Parameter array_parameter(std::string name, std::string help,
                                 std::optional<Argument> fallback = std::nullopt) {
  return {.name = std::move(name),
          .help = std::move(help),
          .fallback = std::move(fallback),
          .lowest = -1e38,
          .highest = 1e38,
          .is_array = true};
}

inline Parameter lengths_parameter(std::string name, const std::string& help, double highest) {
  return {.name = std::move(name),
          .help = help + ": one number, or one for each axis",
          .fallback = 1,
          .lowest = 0,
          .highest = highest,
          .is_array = true};
}

inline Argument argument_of(const Lengths& lengths) {
  if (lengths.x == lengths.y && lengths.y == lengths.z) return lengths.x;
  return Array{lengths.x, lengths.y, lengths.z};
}

inline Lengths lengths_of(const Call& call, const std::string& name) {
  const std::vector<double> given = call.array(name).values();
  if (given.size() > 3) call.refuse(name + " must be at most three numbers");
  if (given.size() == 1) return given[0];
  return {given[0], given[1], given.size() == 3 ? given[2] : 0};
}

/// For a cost that is the same for each sample of the first image.
/// So many nanoseconds for each byte of one of the inputs.
inline Cost per_byte(double nanoseconds, int input = 0) {
  return [=](const Call& call) {
    return nanoseconds * static_cast<double>(call.image(input).format().row_bytes(64)) / 64;
  };
}

inline double channels_of(const Call& call) { return call.image().format().channels; }

/// The one number that an operation takes from a statistic.
inline double first_number(Statistics statistics) {
  if (statistics[0].empty()) throw UsageError("a statistic that stands for a number is empty");
  return statistics[0][0];
}

}  // namespace tilewave::detail
