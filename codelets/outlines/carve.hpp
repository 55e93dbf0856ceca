#pragma once

#include "tilewave/codelets/outlines/candidates.hpp"
#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// Emits the pixels of the kept stars that start in the tile, if they are at least `min_area`.
/// A pixel belongs to the star that it lies deepest in, if it hangs together with that one's
/// centre.
void carve_stars(const StarGeometry& geometry, Candidates& candidates, const Box& tile,
                 const Box& window, double min_area, const std::function<void(Object)>& emit,
                 Scratch& scratch);

}  // namespace tilewave::detail
