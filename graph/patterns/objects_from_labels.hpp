#pragma once

#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// An object for each value but 0 of one channel, on the CPU. Its pixels need not touch:
///
///     7 7 3 . | . . 7 .      two objects, 7 and 3
///     . . 3 3 | 3 . . .      both begin in the left tile, so their other runs travel there
///
/// The ranks exchange each tile's values with their first pixels, which tells each piece its owner.
struct ObjectsFromLabels {
  bool keeps_labels = true;

  Traits traits() const {
    return {.inputs = {.first = {Takes::numbers}},
            .result = NodeKind::objects,
            .has_labels = keeps_labels,
            .phases = 1,
            .takes_volumes = true};
  }
};

}  // namespace tilewave
