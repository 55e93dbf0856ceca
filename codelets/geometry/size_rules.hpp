#pragma once

#include "tilewave/graph/operation.hpp"

/// A result's size as the parameters of an operation.
namespace tilewave::detail {

constexpr Index longest_side = INT32_MAX / 2;

inline Parameter side_parameter(std::string name) {
  return {std::move(name), "of the result, in pixels", std::nullopt, 1, longest_side, true};
}

/// With a fallback of 0.
inline Parameter pixels_parameter(std::string name, std::string help) {
  return {std::move(name), std::move(help), 0, 0, longest_side, true};
}

}  // namespace tilewave::detail
