#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Keeps some of the objects, on the CPU. Nothing moves, so it takes no phase of its own.
///
/// To keep those of more than 100 pixels:
///
///     call.emit(ObjectFilter{[](Object object) { return area_of(object) > 100; }})
///
/// Ids follow the raster order of what is left: if the second of three goes, the third becomes 2.
struct ObjectFilter {
  std::function<bool(Object)> keep;
  bool takes_volumes = false;  ///< core/objects/volume.hpp tells how their runs lie.

  Traits traits() const {
    return {.inputs = {.first = {Takes::objects}},
            .result = NodeKind::objects,
            .keys = Keys::some,
            .takes_volumes = takes_volumes,
            .work = Work::objects};
  }
};

}  // namespace tilewave
