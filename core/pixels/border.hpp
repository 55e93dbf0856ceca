#pragma once

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// What lies beyond an image, shown for the row a b c d.
enum class BorderRule {
  constant,  ///< k k | a b c d | k k
  nearest,   ///< a a | a b c d | d d
  reflect,   ///< b a | a b c d | d c
  mirror,    ///< c b | a b c d | c b
};

struct Border {
  BorderRule rule = BorderRule::nearest;
  double value = 0;  ///< The constant, which is saturated to the image's type.
};

namespace detail {

/// The pixel of a row that stands for any place. For a constant border, it is the nearest.
constexpr Index place_within(Index place, Index length, BorderRule rule) {
  if (place >= 0 && place < length) return place;
  if (length == 1 || rule == BorderRule::constant || rule == BorderRule::nearest) {
    return place < 0 ? 0 : length - 1;
  }
  const Index repeated = rule == BorderRule::reflect ? 1 : 0;
  const Index period = 2 * (length - 1 + repeated);
  const Index turn = (place % period + period) % period;
  return turn < length ? turn : period - turn - repeated;
}

}  // namespace detail
}  // namespace tilewave
