#pragma once

#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// The connected components of a binary image, as objects. Each is gathered on one rank.
///
/// With `call.emit(FindObjects{})`, the pieces a and b become one object:
///
///     . . . . | b b . .      its first pixel, in raster order, is b's
///     . a a a | b . . .      so a travels, as runs, to the right tile
///
/// The tree of `ComponentFilter` tells each piece its object's first pixel. The tile that holds
/// that pixel owns the object, and all later work on it is that tile's.
struct FindObjects {
  Connectivity connectivity = Connectivity::eight;
  /// Wider or higher ones are left out, and counted as `dropped_objects`. 0 keeps all.
  Index largest_side = 0;

  Traits traits() const {
    return {.inputs = {.first = {Takes::mask}},
            .result = NodeKind::objects,
            .phases = 2,
            .has_cuda = true,
            .work = Work::content};
  }
};

}  // namespace tilewave
