#pragma once

#include <vector>

#include "tilewave/core/pixels/view.hpp"

namespace tilewave::detail {

/// The numbers of a `Glass`, from an overview in 8-bit RGB.
std::vector<double> estimate_glass(const ConstView& overview);

}  // namespace tilewave::detail
