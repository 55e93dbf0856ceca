#pragma once

#include <vector>

#include "tilewave/core/view.hpp"

namespace tilewave::detail {

/// A peak is the highest pixel within this distance along each axis.
constexpr Index peak_radius = 3;
/// Seeds up to this far apart may be of one object.
constexpr Index merge_distance = 16;
/// From a seed to the farthest pixel that decides which object it is of.
constexpr Index seed_reach = 2 * merge_distance + peak_radius;

struct VoteSeed {
  Point at;
  std::int32_t leader = 0;  ///< The seed that stands for its object; often itself.
};

/// In raster order. Both images cover the same box.
std::vector<VoteSeed> find_seeds(const ConstView& core, const ConstView& peaks);

}  // namespace tilewave::detail
