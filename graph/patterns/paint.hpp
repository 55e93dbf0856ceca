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
/// Ids come from prefix sums of the counts in each row of pixels, for which all ranks meet. If a
/// second input is a table of the same objects, its first column takes their place. A volume is
/// painted slice by slice, with the part of the object that lies in each.
struct Paint {
  PixelFormat format;
  std::function<void(Object, Index id, const View&, Scratch&)> cpu;
  /// The objects lie in main memory.
  std::function<void(std::span<const Object>, std::span<const Index> ids, const View&, Gpu&)> cuda;

  Traits traits() const {
    return {.inputs = {.first = {Takes::objects}, .further = Takes::table, .most = 2},
            .format = format,
            .phases = 1,
            .takes_volumes = true,
            .has_cuda = cuda != nullptr};
  }
};

}  // namespace tilewave
