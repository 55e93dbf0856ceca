#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Replaces each object by any number of its parts, which the kernel passes to `emit`.
///
/// A watershed gets a clump whole, though it lies in two tiles, and emits a and b:
///
///     a a a . | . . .      the left tile owns the clump, and does the work
///     a a a a | b b b      b begins in the right tile, and so travels there
struct ObjectTransform {
  std::function<void(Object, const std::function<void(Object)>& emit, Scratch&)> cpu;
  /// Takes all of a tile's objects at once. They lie in main memory.
  std::function<void(std::span<const Object>, const std::function<void(Object)>& emit, Gpu&,
                     Scratch&)>
      cuda;
  bool takes_volumes = false;  ///< core/objects/volume.hpp tells how their runs lie.
  /// The memory that the kernel takes for an object. One that the budget cannot hold is refused.
  std::function<Index(Object)> working_bytes;

  Traits traits() const {
    return {.inputs = {.first = {Takes::objects}},
            .result = NodeKind::objects,
            .phases = 1,
            .takes_volumes = takes_volumes,
            .has_cuda = cuda != nullptr,
            .work = Work::objects};
  }
};

}  // namespace tilewave
