#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Objects that a function finds in square blocks, on the CPU. The blocks begin at the image's
/// corner whatever the tiles, so the function may depend on all that it sees, and yet the tiles do
/// not show.
///
/// With `.block = 512` and `.halo = 64`, the second block is the pixels 512 to 1023, and the kernel
/// sees 448 to 1087, as far as the image goes. It emits any objects within those. Each travels to
/// the tile of its first pixel, and two with the same first pixel become one. Others may overlap.
struct BlockObjects {
  Index block = 512;
  Index halo = 0;
  /// It is not called for a block whose pixels are all alike.
  std::function<void(const ConstView&, const Box& block, const std::function<void(Object)>& emit)>
      cpu;

  Traits traits() const {
    return {.inputs = {.first = {Takes::image}},
            .result = NodeKind::objects,
            .phases = 1,
            .fault = block < 16 || halo < 0
                         ? "its blocks must have at least 16 pixels, and its halo 0"
                         : nullptr};
  }
};

}  // namespace tilewave
