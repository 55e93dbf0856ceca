#include "tilewave/workflows/nuclei/recipe.hpp"

#include <fmt/core.h>

namespace tilewave {

void ParameterRange::check(const std::string& name, double value) const {
  if (value >= lowest && value <= highest && (!whole || value == std::floor(value))) return;
  throw UsageError(fmt::format("{} must be a {}number from {} to {}, not {}", name,
                               whole ? "whole " : "", lowest, highest, value));
}

}  // namespace tilewave
