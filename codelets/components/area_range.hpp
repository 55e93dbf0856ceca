#pragma once

#include "tilewave/codelets/components/components.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave::detail {

inline const Fields<AreaRange> area_fields{
    Param<&AreaRange::at_least>{"min-area", "the smallest area that is kept, in pixels", 0},
    Param<&AreaRange::below>{"max-area", "from this area on, none is kept", 0}};

inline ComponentTest area_test(const Call& call) {
  const AreaRange range = area_fields.options(call.arguments());
  if (range.below <= range.at_least) call.refuse("max-area must be above min-area");
  return {range.at_least, range.below};
}

}  // namespace tilewave::detail
