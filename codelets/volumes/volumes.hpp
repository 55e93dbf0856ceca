#pragma once

#include "tilewave/core/geometry/lengths.hpp"
#include "tilewave/graph/node.hpp"

/// Labels and distances without `Objects`, which are flat.
namespace tilewave::detail {

Image label_volume(const Image& mask, Connectivity connectivity);

/// An axis whose spacing is 0 is left out.
Image distance_by_lines(const Image& mask, const Lengths& spacing);

}  // namespace tilewave::detail
