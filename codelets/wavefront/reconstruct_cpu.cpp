#include <array>
#include <queue>

#include "tilewave/codelets/wavefront/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

/// The first four share a side. Even ones come before the pixel in raster order.
constexpr std::array<Point, 8> offsets{
    {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, 1}, {1, -1}, {-1, 1}}};

std::span<const Point> neighbours_for(Connectivity connectivity) {
  return std::span(offsets).first(static_cast<std::size_t>(connectivity));
}

/// Highest first, so that a pixel seldom rises twice.
template <class T>
class Queue {
 public:
  void push(T value, Spot spot) { heap_.push({value, spot}); }

  template <class Visit>
  void drain(Visit visit) {
    while (!heap_.empty()) {
      const Entry top = heap_.top();
      heap_.pop();
      visit(top.value, top.spot);
    }
  }

 private:
  struct Entry {
    T value;
    Spot spot;
    bool operator<(const Entry& other) const { return value < other.value; }
  };
  std::priority_queue<Entry> heap_;
};

template <class T>
class Reconstruction {
 public:
  Reconstruction(Connectivity connectivity, const View& state, const ConstView& mask)
      : connectivity_(connectivity), state_(state), mask_(mask) {}

  /// Raises a pixel as far as its mask allows, and queues it if it rose.
  void offer(Point at, T value) {
    T& pixel = state_.row<T>(at.y)[at.x];
    const T allowed = std::min(value, mask_.row<T>(at.y)[at.x]);
    if (!(allowed > pixel)) return;
    pixel = allowed;
    queue_.push(allowed, {static_cast<std::uint16_t>(at.x), static_cast<std::uint16_t>(at.y)});
  }

  void spread() {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      if (spread_by_spans(connectivity_, state_, mask_, queue_)) return;
    }
    if (connectivity_ == Connectivity::eight) {
      spread_among<8>();
    } else {
      spread_among<4>();
    }
  }

  void sweep_bytes(const KernelCall& call) { cpu::sweep_bytes(connectivity_, call, queue_); }

  /// Vincent's two raster sweeps, for the types that have no vector ones. The second queues the
  /// pixels that could still raise one that it has passed.
  void sweep(const ConstView& marker) {
    const auto count = static_cast<std::size_t>(connectivity_);
    for (Index y = 0; y < state_.height(); ++y) {
      for (Index x = 0; x < state_.width(); ++x) {
        const T start = marker.row<T>(y)[x];
        pull({x, y}, std::isnan(start) ? -std::numeric_limits<T>::infinity() : start, 0);
      }
    }
    for (Index y = state_.height() - 1; y >= 0; --y) {
      for (Index x = state_.width() - 1; x >= 0; --x) {
        const T value = pull({x, y}, state_.row<T>(y)[x], 1);
        for (std::size_t index = 1; index < count; index += 2) {
          if (const Point at = Point{x, y} + offsets[index]; is_inside(at)) offer(at, value);
        }
      }
    }
  }

 private:
  bool is_inside(Point at) const {
    return at.x >= 0 && at.y >= 0 && at.x < state_.width() && at.y < state_.height();
  }

  /// Sets a pixel from `value` and from every other neighbour, starting with `first`.
  T pull(Point at, T value, std::size_t first) {
    for (auto index = first; index < static_cast<std::size_t>(connectivity_); index += 2) {
      const Point from = at + offsets[index];
      if (is_inside(from)) value = std::max(value, state_.row<T>(from.y)[from.x]);
    }
    return state_.row<T>(at.y)[at.x] = std::min(mask_.row<T>(at.y)[at.x], value);
  }

  template <int Count>
  void spread_among() {
    queue_.drain([this](T value, Spot spot) {
      const Point at{spot.x, spot.y};
      if (state_.row<T>(at.y)[at.x] != value) return;  // It has risen since, and spread then.
      const bool is_interior = is_inside(at - Point{1, 1}) && is_inside(at + Point{1, 1});
#pragma GCC unroll 8
      for (int index = 0; index < Count; ++index) {
        if (is_interior || is_inside(at + offsets[index])) offer(at + offsets[index], value);
      }
    });
  }

  const Connectivity connectivity_;
  const View state_;
  const ConstView mask_;
  std::conditional_t<std::is_same_v<T, std::uint8_t>, ByteQueue, Queue<T>> queue_;
};

/// Calls `visit(pixel of the tile, value)` for each value that a neighbour holds next to a pixel.
template <class T, class Visit>
void for_each_contact(Connectivity connectivity, const ConstView& neighbour, const Box& tile,
                      Visit visit) {
  for (const Point offset : neighbours_for(connectivity)) {
    const Box touched = intersection(neighbour.box.moved(offset), tile);
    if (touched.empty()) continue;
    for (Index y = touched.begin.y; y < touched.end.y; ++y) {
      for (Index x = touched.begin.x; x < touched.end.x; ++x) {
        const Point from = Point{x, y} - offset - neighbour.box.begin;
        visit(Point{x - tile.begin.x, y - tile.begin.y}, neighbour.row<T>(from.y)[from.x]);
      }
    }
  }
}

}  // namespace

void reconstruct(Connectivity connectivity, const KernelCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) {
    Reconstruction<T> tile(connectivity, call.output, call.inputs[1]);
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      tile.sweep_bytes(call);
    } else {
      tile.sweep(call.inputs[0]);
    }
    tile.spread();
  });
}

bool would_raise(Connectivity connectivity, const ConstView& neighbour, const ConstView& state,
                 const ConstView& mask) {
  bool raises = false;
  visit_sample_type(state.format.type, [&]<class T>(T) {
    for_each_contact<T>(connectivity, neighbour, state.box, [&](Point at, T value) {
      raises |= std::min(value, mask.row<T>(at.y)[at.x]) > state.row<T>(at.y)[at.x];
    });
  });
  return raises;
}

void resume_reconstruction(Connectivity connectivity, std::span<const ConstView> neighbours,
                           const View& state, const ConstView& mask, Scratch& /*scratch*/) {
  visit_sample_type(state.format.type, [&]<class T>(T) {
    Reconstruction<T> tile(connectivity, state, mask);
    for (const ConstView& neighbour : neighbours) {
      for_each_contact<T>(connectivity, neighbour, state.box,
                          [&](Point at, T value) { tile.offer(at, value); });
    }
    tile.spread();
  });
}

}  // namespace tilewave::detail::cpu
