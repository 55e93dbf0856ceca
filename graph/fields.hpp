#pragma once

#include "tilewave/core/error.hpp"
#include "tilewave/core/geometry/lengths.hpp"
#include "tilewave/graph/parameter.hpp"

/// Parameters as the members of an options struct, each declared once:
///
///     struct BlurOptions { double sigma = 1; };
///     const Fields<BlurOptions> fields{Param<&BlurOptions::sigma>{"sigma", "in pixels", 0, 100}};
///
/// `fields.parameters()` then goes in a declaration, `fields.arguments(options)` calls it, and
/// `fields.options(call.arguments())` is the struct again. Defaults are the struct's own.
namespace tilewave {

template <class Options>
struct Field {
  Parameter parameter;
  /// Nothing for a member that is not set.
  std::function<std::optional<Argument>(const Options&)> get;
  /// Takes an argument that has been checked.
  std::function<void(Options&, const Argument&)> set;
  std::string unit;  ///< As a suffix, such as "um", for where it is always that.
  /// If given, the member only counts where this holds, which `needs` puts in words.
  std::function<bool(const Options&)> applies;
  std::string needs;

  /// The same, as a part of larger options.
  template <class Outer>
  Field<Outer> within(Options Outer::*part) const {
    return {parameter,
            [part, own = get](const Outer& outer) { return own(outer.*part); },
            [part, own = set](Outer& outer, const Argument& value) { own(outer.*part, value); },
            unit,
            [part, own = applies](const Outer& outer) { return !own || own(outer.*part); },
            needs};
  }
};

/// Whether it is that of a `bool` without choices of its own.
inline bool is_switch(const Parameter& parameter) {
  return parameter.choices == std::vector<std::string>{"no", "yes"};
}

namespace detail {

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;  // NOLINT(misc-definitions-in-headers)

template <class Owner, class Member>
Owner owner_of(Member Owner::*);

/// A `bool` is a choice of two, and an optional choice is unset for "auto".
template <class T>
constexpr bool is_choice =
    (std::is_enum_v<T> && !std::is_same_v<T, Connectivity>) || std::is_same_v<T, bool>;

/// A value that is written as text, and read from it.
template <class T>
concept Spelled = std::constructible_from<T, std::string> && requires(const T& value) {
  value.text();
};

template <class T>
void describe_type(Parameter& parameter) {
  if constexpr (is_optional<T>) {
    describe_type<typename T::value_type>(parameter);
  } else {
    parameter.whole =
        parameter.whole || (std::is_integral_v<T> && !is_choice<T>) || std::is_same_v<T, Box>;
    parameter.is_array = std::is_same_v<T, std::vector<double>> || std::is_same_v<T, Box>;
    parameter.is_text = Spelled<T>;
    parameter.is_path = std::is_same_v<T, std::filesystem::path>;
    if (std::is_same_v<T, Connectivity>) parameter.choices = {"4", "8", "6", "26"};
    if (std::is_same_v<T, bool> && parameter.choices.empty()) parameter.choices = {"no", "yes"};
  }
}

template <class T>
std::optional<Argument> to_argument(const T& value, const Parameter& parameter) {
  if constexpr (is_optional<T>) {
    if (value) return to_argument(*value, parameter);
    if (!parameter.choices.empty() && parameter.choices.back() == "auto") return "auto";
    return std::nullopt;
  } else if constexpr (is_choice<T>) {
    return parameter.choices.at(static_cast<std::size_t>(value));
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return value.empty() ? std::nullopt : std::optional<Argument>(value.string());
  } else if constexpr (Spelled<T>) {
    return value.text();
  } else if constexpr (std::is_same_v<T, Box>) {
    const std::vector<Index> numbers{value.begin.x, value.begin.y, value.width(), value.height()};
    return Array(std::vector<double>(numbers.begin(), numbers.end()));
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    return Array(value);
  } else {
    return value;
  }
}

template <class T>
T from_argument(const Argument& argument, const Parameter& parameter) {
  const std::vector<std::string>& choices = parameter.choices;
  if constexpr (is_optional<T>) {
    if (!choices.empty() && argument.text() == "auto") return std::nullopt;
    return from_argument<typename T::value_type>(argument, parameter);
  } else if constexpr (is_choice<T>) {
    return static_cast<T>(std::find(choices.begin(), choices.end(), argument.text()) -
                          choices.begin());
  } else if constexpr (std::is_same_v<T, Connectivity>) {
    return argument.number() <= 6 ? Connectivity::four : Connectivity::eight;
  } else if constexpr (std::is_same_v<T, std::filesystem::path> || Spelled<T>) {
    return T(argument.text());
  } else if constexpr (std::is_same_v<T, Box>) {
    const std::vector<Index> numbers(argument.array()->values().begin(),
                                     argument.array()->values().end());
    if (numbers.size() != 4 || numbers[2] < 1 || numbers[3] < 1)
      throw UsageError(parameter.name + " must be X,Y,W,H, such as 1000,2000,512,512, not " +
                       argument.text());
    return Box::at({numbers[0], numbers[1]}, {numbers[2], numbers[3]});
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    return argument.array()->values();
  } else if constexpr (std::is_same_v<T, Resource>) {
    return argument.resource() != nullptr ? *argument.resource() : *parameter.fallback->resource();
  } else {
    return static_cast<T>(argument.number().value());
  }
}

}  // namespace detail

/// Declares a member: a number, an enumeration or `bool` with `choices` in the order of its values,
/// a `Connectivity`, a `std::vector<double>`, a `Box`, a path, a `Resource`, or an optional one.
template <auto Member>
struct Param {
  using Options = decltype(detail::owner_of(Member));
  using Value = std::remove_cvref_t<decltype(std::declval<Options>().*Member)>;

  std::string name;
  std::string help;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool whole = false;  ///< For a `double` that must be an integer.
  std::vector<std::string> choices;
  std::function<Resource(const std::filesystem::path&)> read_resource;
  /// As in `Field`.
  std::string unit;
  std::function<bool(const Options&)> applies;
  std::string needs;

  operator Field<Options>() const {  // NOLINT(google-explicit-constructor): it is written as one.
    Parameter parameter{name,  help,    std::nullopt, lowest,       highest,
                        whole, choices, false,        read_resource};
    detail::describe_type<Value>(parameter);
    parameter.fallback = detail::to_argument(Options().*Member, parameter);
    return {parameter,
            [parameter](const Options& options) {
              return detail::to_argument(options.*Member, parameter);
            },
            [parameter](Options& options, const Argument& argument) {
              options.*Member = detail::from_argument<Value>(argument, parameter);
            },
            unit,
            applies,
            needs};
  }
};

template <class Options>
class Fields : public std::vector<Field<Options>> {
 public:
  using std::vector<Field<Options>>::vector;

  std::vector<Parameter> parameters() const {
    std::vector<Parameter> all;
    for (const Field<Options>& field : *this) all.push_back(field.parameter);
    return all;
  }
  Arguments arguments(const Options& options) const {
    Arguments all;
    for (const Field<Options>& field : *this) {
      if (const std::optional<Argument> value = field.get(options))
        all.emplace(field.parameter.name, *value);
    }
    return all;
  }
  /// From arguments that have been checked. Others than its own are passed over.
  Options options(const Arguments& arguments) const {
    Options options;
    for (const Field<Options>& field : *this) {
      if (const auto given = arguments.find(field.parameter.name); given != arguments.end())
        field.set(options, given->second);
    }
    return options;
  }
  /// Throws a `UsageError` that names the first member out of range.
  void check(const Options& options) const {
    for (const Field<Options>& field : *this) {
      if (const std::optional<Argument> value = field.get(options)) field.parameter.checked(*value);
    }
  }
  bool are_usual(const Options& options) const {
    const auto text = [](const std::optional<Argument>& value) {
      return value ? value->text() : "";
    };
    return std::all_of(this->begin(), this->end(), [&](const Field<Options>& field) {
      return text(field.get(options)) == text(field.parameter.fallback);
    });
  }
};

}  // namespace tilewave
