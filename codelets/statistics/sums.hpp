#pragma once

#include <array>

#include "tilewave/codelets/ordering.hpp"
#include "tilewave/core/geometry/geometry.hpp"

/// Sums of samples and of their squares without any rounding, so that tiles cannot change them.
///
/// Floats fall into groups of 16 exponents, and integers into one. In its group's unit, a sample is
/// a whole number h * 2^20 + l. A chunk's sums of h, l and their products are exact in doubles.
/// They are added up in two halves each, which stay exact for 2^35 samples.
namespace tilewave::detail {

struct Sums {
  enum Term { count, high, low, high_high, high_low, low_low, terms };
  static constexpr int groups = 16;
  static constexpr Index longest_chunk = 4096;
  static constexpr double split = 0x1p20;
  static constexpr double half = 0x1p26;

  /// Places in a partial result.
  static constexpr int place(int group, int term) { return 2 * (group * terms + term); }
  static constexpr int infinities = 2 * groups * terms;  ///< The positive ones, then the negative.
  static constexpr int size = infinities + 2;

  /// The power of two of a group's unit.
  static constexpr int unit_of(bool is_float, int group) { return is_float ? 16 * group - 150 : 0; }
};

/// Infinities and NaN have the group after the last.
template <class T>
TILEWAVE_HOST_DEVICE int group_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto exponent = static_cast<int>(same_bits<std::uint32_t>(value) >> 23 & 255);
    return exponent == 255 ? Sums::groups : exponent / 16;
  } else {
    return 0;
  }
}

template <int Lanes, class T, class Add>
TILEWAVE_HOST_DEVICE void add_group(int group, const T* samples, Index count, Index step, Add add) {
  const int unit = Sums::unit_of(std::is_floating_point_v<T>, group);
  const auto per_unit = same_bits<double>(static_cast<std::uint64_t>(1023 - unit) << 52);
  std::array<std::array<double, Lanes>, Sums::terms> sums{};
  for (Index first = 0; first < count; first += Lanes) {
    for (int lane = 0; lane < Lanes; ++lane) {
      const T value = samples[(first + lane) * step];
      const bool counts = group_of(value) == group;
      const double whole = counts ? value * per_unit : 0;
      const double high = std::floor(whole / Sums::split);
      const double low = whole - high * Sums::split;
      sums[Sums::count][lane] += counts ? 1 : 0;
      sums[Sums::high][lane] += high;
      sums[Sums::low][lane] += low;
      sums[Sums::high_high][lane] += high * high;
      sums[Sums::high_low][lane] += high * low;
      sums[Sums::low_low][lane] += low * low;
    }
  }
  for (int term = 0; term < Sums::terms; ++term) {
    double total = 0;
    for (const double sum : sums[term]) total += sum;
    const double upper = std::floor(total / Sums::half);
    add(Sums::place(group, term), upper);
    add(Sums::place(group, term) + 1, total - upper * Sums::half);
  }
}

/// Calls `add(place, number)`. The count is a multiple of `Lanes`, and at most the longest chunk.
template <int Lanes, class T, class Add>
TILEWAVE_HOST_DEVICE void add_chunk(const T* samples, Index count, Index step, Add add) {
  unsigned present = 0;
  for (Index at = 0; at < count; ++at) present |= 1U << group_of(samples[at * step]);
  for (int group = 0; group < Sums::groups; ++group) {
    if ((present >> group & 1) != 0) add_group<Lanes>(group, samples, count, step, add);
  }
  for (Index at = 0; at < count && present >> Sums::groups != 0; ++at) {
    const auto value = static_cast<float>(samples[at * step]);
    if (std::isinf(value)) add(Sums::infinities + (value < 0 ? 1 : 0), 1.0);
  }
}

}  // namespace tilewave::detail
