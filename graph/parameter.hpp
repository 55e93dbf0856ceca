#pragma once

#include <filesystem>
#include <functional>
#include <limits>

#include "tilewave/graph/argument.hpp"

namespace tilewave {

/// What values a parameter takes. `Param` makes one from a member of an options struct.
struct Parameter {
  std::string name;
  std::string help;
  std::optional<Argument> fallback;  ///< The default. Without one, the parameter is required.
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool whole = false;                ///< If so, it is an integer.
  std::vector<std::string> choices;  ///< If there are none, it is a number.
  bool is_array = false;             ///< If so, the limits hold for each of its numbers.
  /// If given, it is a resource, which this reads from a file. The default names a built-in one.
  std::function<Resource(const std::filesystem::path&)> read_resource;
  bool is_polygons = false;  ///< If so, text names a file of annotations.
  bool is_text = false;      ///< If so, the operation reads it itself.
  bool is_path = false;      ///< If so, it stays text, and the work reads that file.

  /// The argument as a value of its kind. Throws a `UsageError` that begins with the name.
  Argument checked(const Argument& argument) const;
};

}  // namespace tilewave
