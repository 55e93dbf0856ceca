#pragma once

#include <limits>

#include "tilewave/core/geometry.hpp"

namespace tilewave {

/// A whole connected component, however many tiles it spans.
struct Component {
  Index area = 0;
  Box box;
  bool seeded = false;  ///< Whether a pixel of it is set in the operation's second input.
};

/// Passes the components that meet all its conditions. Unlike other tests, it runs on a GPU too.
struct ComponentTest {
  double area_at_least = 0;
  double area_below = std::numeric_limits<double>::infinity();
  bool needs_seed = false;
  Box not_within;

  constexpr bool operator()(const Component& component) const {
    return takes_area(component.area) && (component.seeded || !needs_seed) &&
           !not_within.contains(component.box);
  }
  constexpr bool takes_area(Index area) const {
    return static_cast<double>(area) >= area_at_least && static_cast<double>(area) < area_below;
  }
};

}  // namespace tilewave
