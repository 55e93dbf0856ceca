#pragma once

#include <cmath>

#include "tilewave/codelets/objects/shape.hpp"

/// How the bytes of a network's maps are read.
namespace tilewave::detail {

enum MapChannel { inside_map, offset_x_map, offset_y_map, core_map, map_channels };
constexpr int zero_level = 128;
constexpr int levels_per_offset = 4;
/// A pixel lies inside from this level on.
constexpr int least_inside = zero_level;

inline double probability_of(double level) { return 1 / (1 + std::exp((zero_level - level) / 16)); }

inline double confidence_of(Object object, const ConstView& maps) {
  return probability_of(
      static_cast<double>(sum_of_channel<std::uint8_t>(object, maps, inside_map)) /
      static_cast<double>(area_of(object)));
}

}  // namespace tilewave::detail
