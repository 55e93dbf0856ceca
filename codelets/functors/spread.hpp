#pragma once

#include <deque>
#include <queue>

#include "tilewave/codelets/functors/front.hpp"
#include "tilewave/codelets/functors/rising_queue.hpp"

/// Wavefronts whose rule is a functor, in images and volumes.
namespace tilewave::detail {

namespace cpu {

/// Two raster sweeps and then a queue (Vincent, 1993). If the rule has `goes_first(a, b)`, that
/// orders the queue. With `is_final(state, guide)` and `is_inert(state)`, it spares the pixels that
/// cannot change, and those that cannot change others. A rule that never hands on a lower
/// `rank(state)` than it got needs no sweeps: in that order, each pixel spreads once.
template <class Rule, class State, class Guide>
class Spreading {
 public:
  Spreading(const Rule& rule, Connectivity connectivity, const View& state, const ConstView& guide)
      : front_{rule, state, guide},
        neighbours_(connectivity, state.depth() > 1),
        inside_(Box::of(state.box.size())),
        core_(inside_.grown({-1, -1, state.depth() > 1 ? -1 : 0})) {
    for (int index = 0; index < neighbours_.count; ++index) {
      const auto [x, y, z] = neighbours_.offsets[index];
      states_away_[index] =
          x * Index{sizeof(State)} + y * state.row_stride + z * state.plane_stride;
      guide_rows_away_[index] = y * guide.row_stride + z * guide.plane_stride;
    }
  }

  void start() {
    if constexpr (is_rising) {
      for_each_row(front_.state, [&](Index y, Index z) {
        for (Index x = 0; x < inside_.end.x; ++x) {
          if (!Rule::is_inert(front_.state_at({x, y, z}))) enqueue({x, y, z});
        }
      });
    } else {
      sweep();
    }
  }

  void offer(Point at, const State& neighbour, Point offset) {
    if (front_.offer(at, neighbour, offset)) enqueue(at);
  }

  void drain() {
    while (!queue_.empty()) {
      const Entry entry = next();
      if constexpr (is_rising) prefetch(queue_.upcoming(8));
      queue_.pop();
      const Point at{entry.x, entry.y, entry.z};
      // If it has changed since, a later entry spreads that.
      if (!front_.differ(entry.state, front_.state_at(at))) push(at, 0);
    }
  }

 private:
  static constexpr bool is_ordered = requires(State state) { Rule::goes_first(state, state); };
  static constexpr bool is_rising = requires(State state) { Rule::rank(state); };
  struct Entry {
    bool operator<(const Entry& other) const { return Rule::goes_first(other.state, state); }
    std::uint64_t rank() const { return Rule::rank(state); }

    State state;
    std::uint16_t x, y, z;
  };
  using Heap = std::conditional_t<is_rising, RisingQueue<Entry>, std::priority_queue<Entry>>;

  void sweep() {
    const int middle = neighbours_.count / 2;
    const Point last = inside_.end - Point{1, 1, 1};
    for_each_row(front_.state, [&](Index y, Index z) {
      for (Index x = 0; x <= last.x; ++x) pull({x, y, z}, 0, middle);
    });
    for_each_row(front_.state, [&](Index y, Index z) {
      for (Index x = 0; x <= last.x; ++x) {
        const Point at = last - Point{x, y, z};
        pull(at, middle, neighbours_.count);
        push(at, middle);
      }
    });
  }

  void enqueue(Point at) {
    queue_.push({front_.state_at(at), static_cast<std::uint16_t>(at.x),
                 static_cast<std::uint16_t>(at.y), static_cast<std::uint16_t>(at.z)});
  }

  Entry next() {
    if constexpr (is_ordered) {
      return queue_.top();
    } else {
      return queue_.front();
    }
  }

  /// The order of ranks jumps all over the tile.
  [[gnu::always_inline]] void prefetch(const Entry& entry) const {
    for (const Index y : {entry.y - 1, entry.y + 0, entry.y + 1}) {
      const Index row = std::clamp<Index>(y, 0, inside_.end.y - 1);
      __builtin_prefetch(&front_.state_at({entry.x, row, entry.z}));
      __builtin_prefetch(front_.guide.template row<Guide>(row, entry.z) + entry.x);
    }
  }

  const State& beside(const State& own, int index) const {
    return *reinterpret_cast<const State*>(reinterpret_cast<const std::byte*>(&own) +
                                           states_away_[index]);
  }

  void pull(Point at, int first, int end) {
    State& stored = front_.state_at(at);
    const Guide led_by = front_.guide_at(at);
    if constexpr (requires { Rule::is_final(stored, led_by); }) {
      if (Rule::is_final(stored, led_by)) return;
    }
    if (!core_.holds(at)) {
      front_.pull(at, neighbours_.begin() + first, neighbours_.begin() + end, front_.state);
      return;
    }
    State own = stored;
    for (int index = first; index < end; ++index)
      own = front_.apply(own, beside(stored, index), led_by, neighbours_.offsets[index]);
    stored = own;
  }

  void push(Point at, int first) {
    const State& own = front_.state_at(at);
    if constexpr (requires { Rule::is_inert(own); }) {
      if (Rule::is_inert(own)) return;
    }
    const bool is_in_core = core_.holds(at);
    const auto* guide_row = front_.guide.template row<std::byte>(at.y, at.z);
    for (int index = first; index < neighbours_.count; ++index) {
      const Point offset = neighbours_.offsets[index];
      if (!is_in_core && !inside_.holds(at + offset)) continue;
      const State& other = beside(own, index);
      const auto led_by = pixel_in<Guide>(guide_row + guide_rows_away_[index], at.x + offset.x);
      if (front_.differ(front_.apply(other, own, led_by, Point{} - offset), other))
        offer(at + offset, own, Point{} - offset);
    }
  }

  const Front<Rule, State, Guide> front_;
  const Neighbours neighbours_;
  const Box inside_;
  const Box core_;  ///< Where all neighbours are inside.
  std::array<Index, 26> states_away_{};
  std::array<Index, 26> guide_rows_away_{};
  std::conditional_t<is_ordered, Heap, std::queue<Entry>> queue_;
};

}  // namespace cpu

/// With the CPU's kernels.
template <class Rule, class State, class Guide>
Wavefront spreading(const Rule& rule, Connectivity connectivity) {
  using Tile = cpu::Spreading<Rule, State, Guide>;
  Wavefront pattern;
  pattern.solve = [=](const KernelCall& call) {
    copy_pixels(call.inputs[0], call.output);
    Tile tile(rule, connectivity, call.output, call.inputs[1]);
    tile.start();
    tile.drain();
  };
  pattern.would_change = [=](const ConstView& other, const ConstView& state,
                             const ConstView& guide) {
    const Front<Rule, State, Guide, const std::byte> front{rule, state, guide};
    bool any = false;
    for_each_touch<State>(connectivity, other, state.box, [&](Point at, State value, Point offset) {
      any |= front.changes(at, State(value), offset, value);
    });
    return any;
  };
  pattern.resume = [=](std::span<const ConstView> others, const View& state, const ConstView& guide,
                       Scratch& /*scratch*/) {
    Tile tile(rule, connectivity, state, guide);
    for (const ConstView& other : others) {
      for_each_touch<State>(connectivity, other, state.box,
                            std::bind_front(&Tile::offer, std::ref(tile)));
    }
    tile.drain();
  };
  return pattern;
}

namespace cuda {
/// Gives the pattern the GPU's kernels too. In spread.cuh.
template <class Rule, class State, class Guide>
void add_spreading(const Rule& rule, Connectivity connectivity, Wavefront& pattern);
}  // namespace cuda

}  // namespace tilewave::detail
