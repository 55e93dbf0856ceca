#pragma once

#include "tilewave/core/objects/object.hpp"

namespace tilewave::detail {

/// Calls `visit(run)` for the pixels that both have, in raster order.
template <class Visit>
void visit_overlap(Object a, Object b, const Visit& visit) {
  for (auto first = a.begin(), second = b.begin(); first != a.end() && second != b.end();) {
    const Run common{first->y, std::max(first->begin, second->begin),
                     std::min(first->end, second->end)};
    if (first->y == second->y && common.length() > 0) visit(common);
    ++(std::pair(first->y, first->end) < std::pair(second->y, second->end) ? first : second);
  }
}

inline Index overlap_of(Object a, Object b) {
  Index pixels = 0;
  visit_overlap(a, b, [&](const Run& run) { pixels += run.length(); });
  return pixels;
}

}  // namespace tilewave::detail
