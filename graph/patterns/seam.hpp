#pragma once

#include <cstdint>

#include "tilewave/core/geometry/geometry.hpp"
#include "tilewave/core/host_device.hpp"

namespace tilewave::detail {

/// Calls `meet` with the labels of the pixels that touch across a seam, in `MergeTree`'s order.
/// A pair that has just met would end the same way, and is passed over.
template <class Meet>
TILEWAVE_HOST_DEVICE void walk_seam(const std::int32_t* before, const std::int32_t* after,
                                    Index stride, Index length, Meet&& meet) {
  std::int32_t last_a = -1;
  std::int32_t last_b = -1;
  const auto visit = [&](std::int32_t a, std::int32_t b) {
    if (a == last_a && b == last_b) return;
    last_a = a;
    last_b = b;
    meet(a, b);
  };
  const Index end = length * stride;
  for (Index at = 0; at < end; at += stride) visit(before[at], after[at]);
  for (Index at = stride; at < end; at += stride) {
    visit(before[at - stride], after[at]);
    visit(before[at], after[at - stride]);
  }
}

}  // namespace tilewave::detail
