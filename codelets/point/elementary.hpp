#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tilewave/core/host_device.hpp"

/// Exponentials and logarithms for results that become floats. Unlike those of libm and CUDA, they
/// give the same bits on every device, and their loops become vector code.
namespace tilewave::detail {

template <class To, class From>
TILEWAVE_HOST_DEVICE To same_bits(From value) {
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

constexpr double ln_2 = 0.6931471805599453;
/// Adding this rounds a small double, and leaves the integer in the lowest bits.
constexpr double rounder = 0x1.8p52;

TILEWAVE_HOST_DEVICE inline double exponential(double x) {
  constexpr double beyond_floats = 150;
  x = x < -beyond_floats ? -beyond_floats : x;
  x = x > beyond_floats ? beyond_floats : x;
  const double shifted = x * (1 / ln_2) + rounder;
  const double r = x - (shifted - rounder) * ln_2;
  const double tail = 1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880)));
  const double series =
      1 + r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * tail)))));
  return series * same_bits<double>((same_bits<std::uint64_t>(shifted) + 1023) << 52);
}

TILEWAVE_HOST_DEVICE inline double logarithm(double x) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  // Splits off the power of two that leaves between the root of a half and that of two.
  const std::uint64_t biased = same_bits<std::uint64_t>(x * 1.4142135623730951) >> 52;
  const auto m = same_bits<double>(same_bits<std::uint64_t>(x) - ((biased - 1023) << 52));
  const double twos = same_bits<double>(biased | 0x4330000000000000) - (0x1p52 + 1023);
  const double s = (m - 1) / (m + 1);
  const double q = s * s;
  const double tail = 1.0 / 9 + q * (1.0 / 11 + q * (1.0 / 13 + q * (1.0 / 15)));
  const double result =
      twos * ln_2 + 2 * s * (1 + q * (1.0 / 3 + q * (1.0 / 5 + q * (1.0 / 7 + q * tail))));
  const double below = x == 0 ? -infinity : std::numeric_limits<double>::quiet_NaN();
  return x > 0 ? (x < infinity ? result : infinity) : below;
}

/// Raises to a finite power, as `std::pow` does.
class Power {
 public:
  explicit Power(double exponent)
      : exponent_(exponent),
        is_whole_(exponent == std::floor(exponent)),
        odd_sign_(std::abs(std::fmod(exponent, 2)) == 1 ? std::uint64_t{1} << 63 : 0) {}

  TILEWAVE_HOST_DEVICE double operator()(double x) const {
    const double size = exponential(exponent_ == 0 ? 0 : exponent_ * logarithm(x < 0 ? -x : x));
    const auto result = same_bits<double>(same_bits<std::uint64_t>(size) |
                                          (same_bits<std::uint64_t>(x) & odd_sign_));
    const double lowest = is_whole_ ? 0 : std::numeric_limits<double>::lowest();
    return x < 0 && x >= lowest ? std::numeric_limits<double>::quiet_NaN() : result;
  }

 private:
  double exponent_;
  bool is_whole_;
  std::uint64_t odd_sign_;
};

}  // namespace tilewave::detail
