#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/pixels/view.hpp"

namespace tilewave::detail {

/// `is_brown` looks this far to the left and right of a nucleus.
constexpr Index rim_width = 2;

/// Whether a nucleus has the hue of DAB. Unmixing finds that in all that is dark, and in eosin.
bool is_brown(Object nucleus, const ConstView& rgb);

}  // namespace tilewave::detail
