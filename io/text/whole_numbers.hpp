#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// A size or a place, or -1 for a number that is none. The library would cut off a fraction, and
/// overflow on a large one.
inline Index whole_number(const nlohmann::json& value) {
  const auto number = value.get<double>();
  return std::abs(number) < 1e15 && number == std::floor(number) ? std::llround(number) : -1;
}

inline std::vector<Index> whole_numbers(const nlohmann::json& list) {
  std::vector<Index> all;
  for (const auto& value : list.get_ref<const nlohmann::json::array_t&>())
    all.push_back(whole_number(value));
  return all;
}

}  // namespace tilewave::detail
