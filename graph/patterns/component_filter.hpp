#pragma once

#include <limits>

#include "tilewave/graph/patterns/traits.hpp"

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

/// Keeps or inverts each connected component of a binary image, without gathering its pixels. A
/// second input, if any, holds the seeds.
///
/// To keep components of at least 5 pixels, with `.keep = ComponentTest{.area_at_least = 5}`:
///
///     . a a a | b b . c      up the tree go a: 3 and b: 2, which touch
///     . a a a | b b . .      down comes their sum, 5; c is decided in its own tile
///
/// Each tile sums up the components that touch its sides. The summaries are joined up a tree of
/// 4 x 4 blocks, and each whole component's area, box and seeds come back down.
struct ComponentFilter {
  Connectivity connectivity = Connectivity::eight;
  bool of_set_pixels = true;                   ///< Else the components are those of the background.
  std::function<bool(const Component&)> keep;  ///< On a GPU too, if it is a `ComponentTest`.

  Traits traits() const {
    return {.inputs = {.first = {Takes::mask}, .further = Takes::mask, .most = 2},
            .phases = 1,
            .has_cuda = keep.target<ComponentTest>() != nullptr,
            .work = Work::pixels_and_content,
            .allows_ghost = true,
            .copies = 3};  // Each tile keeps a draft until the verdicts come.
  }
};

}  // namespace tilewave
