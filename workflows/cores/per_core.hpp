#pragma once

#include "tilewave/core/geometry/polygons.hpp"
#include "tilewave/workflows/cores/cores.hpp"

/// A slide's nuclei, core by core.
namespace tilewave::detail {

Polygon outline_of(const Core& core);

/// Adds the columns `core`, which counts from 1 in the given order, `core_row` and `core_column`.
/// A nucleus belongs to the core whose centre is the fewest radii from its `x` and `y`.
Table with_cores(const Table& nuclei, const std::vector<Core>& cores);

}  // namespace tilewave::detail
