#pragma once

#include "tilewave/codelets/functors/pixels.hpp"
#include "tilewave/graph/patterns.hpp"

/// How a wavefront's rule meets the pixels of a tile, on any device.
namespace tilewave::detail {

/// The offsets of a pixel's neighbours, in raster order.
struct Neighbours {
  Neighbours(Connectivity connectivity, bool has_slices) {
    for (int place = 0; place < 27; ++place) {
      const Point offset{place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
      const Index steps = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
      if (steps == 0 || (steps > 1 && connectivity == Connectivity::four)) continue;
      if (has_slices || offset.z == 0) offsets[count++] = offset;
    }
  }
  constexpr const Point* begin() const { return offsets.data(); }
  constexpr const Point* end() const { return begin() + count; }

  std::array<Point, 26> offsets{};
  int count = 0;
};

/// One tile's state under a rule. Places count from the tile's corner.
template <class Rule, class State, class Guide, class Byte = std::byte>
struct Front {
  /// What a pixel becomes by a neighbour at some offset from it.
  TILEWAVE_HOST_DEVICE State apply(const State& own, const State& neighbour, const Guide& led_by,
                                   Point offset) const {
    if constexpr (std::is_invocable_v<Rule, State, State, Guide, Point>) {
      return rule(own, neighbour, led_by, offset);
    } else {
      return rule(own, neighbour, led_by);
    }
  }

  /// False if that is no change.
  TILEWAVE_HOST_DEVICE bool changes(Point at, const State& neighbour, Point offset,
                                    State& result) const {
    result = apply(state_at(at), neighbour, guide_at(at), offset);
    return differ(result, state_at(at));
  }

  TILEWAVE_HOST_DEVICE bool offer(Point at, const State& neighbour, Point offset) const {
    State result;
    if (!changes(at, neighbour, offset, result)) return false;
    state_at(at) = result;
    return true;
  }

  /// Takes in the neighbours that lie in a view: the state's own, or another tile's.
  TILEWAVE_HOST_DEVICE bool pull(Point at, const Point* first, const Point* last,
                                 const ConstView& from) const {
    bool has_changed = false;
    for (const Point* offset = first; offset != last; ++offset) {
      const Point place = state.box.begin + at + *offset;
      if (!from.box.holds(place)) continue;
      const Point inner = place - from.box.begin;
      has_changed |= offer(at, from.row<State>(inner.y, inner.z)[inner.x], *offset);
    }
    return has_changed;
  }

  TILEWAVE_HOST_DEVICE auto& state_at(Point at) const {
    return state.template row<State>(at.y, at.z)[at.x];
  }

  TILEWAVE_HOST_DEVICE Guide guide_at(Point at) const {
    return pixel_in<Guide>(guide.row<std::byte>(at.y, at.z), at.x);
  }

  /// A NaN that stays one has not changed.
  template <class Value>
  TILEWAVE_HOST_DEVICE static bool differ(const Value& a, const Value& b) {
    if constexpr (std::is_class_v<Value>) {
      bool any = false;
      for (std::size_t channel = 0; channel < a.size(); ++channel)
        any |= differ(a[channel], b[channel]);
      return any;
    } else if constexpr (std::is_floating_point_v<Value>) {
      return a != b && !(std::isnan(a) && std::isnan(b));
    } else {
      return a != b;
    }
  }

  Rule rule;
  BasicView<Byte> state;
  ConstView guide;
};

/// Calls `visit(pixel of the tile, neighbour's state, offset to it)` for each pair that touches.
template <class State, class Visit>
void for_each_touch(Connectivity connectivity, const ConstView& other, const Box& tile,
                    Visit visit) {
  if (intersection(other.box.grown({1, 1, 1}), tile).empty()) return;
  for (const Point offset : Neighbours(connectivity, true)) {
    const Box touched = intersection(other.box.moved(Point{} - offset), tile);
    if (touched.empty()) continue;
    for (Index z = touched.begin.z; z < touched.end.z; ++z) {
      for (Index y = touched.begin.y; y < touched.end.y; ++y) {
        for (Index x = touched.begin.x; x < touched.end.x; ++x) {
          const Point from = Point{x, y, z} + offset - other.box.begin;
          visit(Point{x, y, z} - tile.begin, other.row<State>(from.y, from.z)[from.x], offset);
        }
      }
    }
  }
}

}  // namespace tilewave::detail
