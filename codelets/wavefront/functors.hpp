#pragma once

#include "tilewave/codelets/functors/pixels.hpp"
#include "tilewave/codelets/ordering.hpp"

/// The functors of the library's own wavefronts, and of the steps around them.
namespace tilewave::detail {

/// Reconstruction by dilation. A NaN in the mask keeps its state, which is NaN too.
template <class T>
struct Raise {
  static constexpr bool goes_first(T a, T b) { return a > b; }
  static constexpr bool is_final(T own, T mask) { return own == mask; }
  constexpr T operator()(T own, T neighbour, T mask) const {
    const T allowed = mask < neighbour ? mask : neighbour;
    return allowed > own ? allowed : own;
  }
};

struct JustBelow {
  TILEWAVE_HOST_DEVICE float operator()(float value) const {
    if (!(value > -INFINITY)) return value;
    return value_of<float>(key_of(value == 0 ? -0.0F : value) - 1);
  }
};

/// An integer in the order of the floats.
struct LevelOfFloat {
  TILEWAVE_HOST_DEVICE std::int32_t operator()(float value) const {
    return value_of<std::int32_t>(key_of(value + 0.0F));
  }
};

/// Two numbers, of which the first decides their order.
using Pair = std::array<std::int32_t, 2>;

constexpr bool is_before(const Pair& a, const Pair& b) {
  return a[0] < b[0] || (a[0] == b[0] && a[1] < b[1]);
}

/// The highest level on the best way from a marker, and the steps since it was reached.
struct Flood {
  static constexpr std::int32_t dry = INT32_MAX;  ///< As steps.
  static constexpr std::int32_t walled = -1;

  static constexpr bool is_wet(const Pair& state) { return state[1] != dry && state[1] != walled; }
  static constexpr bool goes_first(const Pair& a, const Pair& b) { return is_before(a, b); }
  /// One number in that order, which spares branches. Dry and walled pixels come last.
  static constexpr std::uint64_t rank(const Pair& state) {
    return static_cast<std::uint64_t>(Index{state[0]} - INT32_MIN) << 32 |
           static_cast<std::uint32_t>(state[1]);
  }
  static constexpr bool is_inert(const Pair& state) { return !is_wet(state); }
  constexpr Pair operator()(const Pair& own, const Pair& neighbour, std::int32_t level) const {
    if (own[1] == walled || !is_wet(neighbour)) return own;
    const std::uint64_t best = std::min(rank(own), std::max(rank({level, 0}), rank(neighbour) + 1));
    return {static_cast<std::int32_t>(static_cast<Index>(best >> 32) + INT32_MIN),
            static_cast<std::int32_t>(best)};
  }
};

struct StartFlood {
  constexpr Pair operator()(std::int32_t level, std::int32_t marker, bool is_open) const {
    if (!is_open) return {INT32_MAX, Flood::walled};
    return marker != 0 ? Pair{level, 0} : Pair{INT32_MAX, Flood::dry};
  }
};

constexpr std::uint8_t direction_of(Point offset) {
  return 9 * offset.z + 3 * offset.y + offset.x + 13;
}
constexpr std::uint8_t direction_count = 27;
constexpr Point offset_of(std::uint8_t direction) {
  return {direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1};
}

/// The direction of the neighbour that was flooded first; for a marker, that of the pixel itself.
struct FloodedFrom {
  TILEWAVE_HOST_DEVICE std::uint8_t operator()(Neighbourhood<Pair> states,
                                               Neighbourhood<std::int32_t> markers) const {
    std::uint64_t best = Flood::rank(states(0, 0));
    std::uint8_t from = direction_of({});
    if (markers(0, 0) != 0 || !Flood::is_wet(states(0, 0))) return from;
    const auto compare = [&](Index x, Index y, Index z) {
      const std::uint64_t rank = Flood::rank(states(x, y, z));
      // A branch could not foresee it.
      from ^= (from ^ direction_of({x, y, z})) * (rank < best ? 1 : 0);
      best = std::min(best, rank);
    };
    const bool has_corners = connectivity == Connectivity::eight;
    for (Index z = -slices; z <= slices; ++z) {
      for (Index y = -1; y <= 1; ++y) {
        for (Index x = -1; x <= 1; ++x) {
          if (has_corners || x * x + y * y + z * z == 1) compare(x, y, z);
        }
      }
    }
    return from;
  }

  Connectivity connectivity;
  Index slices;
};

struct Inherit {
  static constexpr bool is_final(std::int32_t own, std::uint8_t /*direction*/) { return own != 0; }
  static constexpr bool is_inert(std::int32_t state) { return state == 0; }
  constexpr std::int32_t operator()(std::int32_t own, std::int32_t neighbour,
                                    std::uint8_t direction, Point offset) const {
    return own == 0 && direction == direction_of(offset) ? neighbour : own;
  }
};

}  // namespace tilewave::detail
