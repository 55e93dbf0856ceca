#pragma once

#include <optional>
#include <span>

#include "tilewave/graph/node.hpp"

/// What the methods of segmentation have in common.
namespace tilewave {

struct Segmentation {
  Image mask;  ///< Before touching nuclei are split.
  Objects nuclei;
  std::optional<Image> maps;  ///< Of the learned method, for `with_confidence`.
};

struct ParameterRange {
  double lowest;
  double highest;
  bool whole = false;

  /// Throws a `UsageError` that names the parameter.
  void check(const std::string& name, double value) const;
};

/// Describes a field of a recipe, for command lines and reports.
template <class Recipe>
struct RecipeParameter {
  const char* name;
  const char* help;
  double Recipe::*field;
  ParameterRange range;
};

}  // namespace tilewave
