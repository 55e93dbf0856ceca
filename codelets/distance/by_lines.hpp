#pragma once

#include "tilewave/core/geometry/lengths.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave::detail {

/// An axis whose spacing is 0 is left out.
Image distance_by_lines(const Image& mask, const Lengths& spacing);

}  // namespace tilewave::detail
