#pragma once

#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// The first input, with `fill` wherever the second is not set. That is a binary image of the same
/// field of view, small enough for every rank to hold.
///
/// With a cell for each tile, `call.emit(Gate{255})` on four tiles gives:
///
///     cells  0 1      tiles  white  decoded
///            0 0             white  white
///
/// A white tile is a constant. Nothing upstream of it is computed, nor even decoded, and it weighs
/// little when tiles are given to ranks.
struct Gate {
  double fill = 0;

  Traits traits() const {
    return {.inputs = {.first = {Takes::image, Takes::mask}, .coarse = 1},
            .has_cuda = true,
            .is_idempotent = true};
  }
};

}  // namespace tilewave
