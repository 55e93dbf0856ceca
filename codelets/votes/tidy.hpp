#pragma once

#include <vector>

#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// Keeps the largest 4-connected part of the runs, or of several the first, and fills those of its
/// holes in which the maps have no pixel inside. No other object can hold those.
void tidy_object(std::vector<Run>& runs, const ConstView& maps, Scratch& scratch);

}  // namespace tilewave::detail
