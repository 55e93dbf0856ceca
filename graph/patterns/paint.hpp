#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// An image that is zero outside the objects. The kernel writes those of the object's pixels that
/// lie in the view.
///
/// `label` writes each object's id. One that spans two tiles is painted twice, whole each time,
/// into the view of each:
///
///     1 1 . 2 | 2 2 . .
///
/// Ids come from prefix sums of the counts in each row of pixels, for which all ranks meet.
struct Paint {
  PixelFormat format;
  std::function<void(Object, Index id, const View&, Scratch&)> cpu;
  /// The objects lie in main memory.
  std::function<void(std::span<const Object>, std::span<const Index> ids, const View&, Gpu&)> cuda;

  Traits traits() const {
    return {.inputs = {.first = {Takes::objects}},
            .format = format,
            .phases = 1,
            .has_cuda = cuda != nullptr};
  }
};

}  // namespace tilewave
