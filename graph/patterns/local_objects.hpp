#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Objects that follow from the pixels near them, and so need no pass of their own. The kernel sees
/// its inputs within `halo` of a tile, as far as the image goes, and emits the objects whose first
/// pixels lie in the tile. The last input is a mask: where none of it is set, there are no objects.
///
/// For discs of radius 10 around seeds, `.halo = {10, 10}` and `.largest_side = 21`. A seed 4
/// pixels below a tile's lower edge is seen by both tiles. Its disc begins in the upper one, which
/// emits it; the lower one must not. Nothing travels but the tiles' edges.
struct LocalObjects {
  Point halo;
  Index largest_side = 0;  ///< No object is wider or higher.
  std::function<void(std::span<const ConstView>, const Box& tile,
                     const std::function<void(Object)>& emit, Scratch&)>
      cpu;
  std::function<void(std::span<const ConstView>, const Box& tile,
                     const std::function<void(Object)>& emit, Gpu&, Scratch&)>
      cuda;

  Traits traits() const {
    return {.inputs = {.further = Takes::image, .last = Takes::mask},
            .result = NodeKind::objects,
            .has_cuda = cuda != nullptr,
            .work = Work::pixels_and_content};
  }
};

}  // namespace tilewave
