#pragma once

#include <vector>

#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// The core is smoothed over this distance along each axis, and a peak is the highest within it.
constexpr Index core_radius = 3;
/// Seeds up to this far apart may be of one object.
constexpr Index merge_distance = 16;
/// From a seed to the farthest pixel that decides which object it is of.
constexpr Index seed_reach = 2 * merge_distance + 2 * core_radius;

struct VoteSeed {
  Point at;
  std::int32_t leader = 0;  ///< The seed that stands for its object; often itself.
};

/// In raster order. The outermost pixels of the maps repeat beyond them.
std::vector<VoteSeed> find_seeds(const ConstView& maps, Scratch& scratch);

}  // namespace tilewave::detail
