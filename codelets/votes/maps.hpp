#pragma once

#include <cmath>
#include <cstring>

#include "tilewave/codelets/objects/shape.hpp"

/// How the bytes of a network's maps are read.
namespace tilewave::detail {

enum MapChannel { inside_map, offset_x_map, offset_y_map, core_map, map_channels };
constexpr int zero_level = 128;
constexpr int levels_per_offset = 4;
/// A pixel lies inside from this level on.
constexpr int least_inside = zero_level - 1;

/// All maps of a pixel at once, which compilers turn into better vector code than single bytes.
inline std::uint32_t pixel_of_maps(const std::uint8_t* row, Index x) {
  std::uint32_t pixel = 0;
  std::memcpy(&pixel, row + x * map_channels, sizeof pixel);
  return pixel;
}

constexpr int level_in(std::uint32_t pixel, MapChannel map) {
  return static_cast<int>(pixel >> 8 * map & 255);
}

inline double probability_of(double level) { return 1 / (1 + std::exp((zero_level - level) / 16)); }

/// From an image whose first channel is `inside_map`.
inline double confidence_of(Object object, const ConstView& maps) {
  return probability_of(static_cast<double>(sum_of_channel<std::uint8_t>(object, maps, 0)) /
                        static_cast<double>(area_of(object)));
}

}  // namespace tilewave::detail
