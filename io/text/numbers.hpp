#pragma once

#include <charconv>
#include <cmath>

#include "tilewave/core/geometry/geometry.hpp"

/// Numbers as tables hold them.
namespace tilewave::detail {

constexpr Index longest_number = 32;

/// Rounds to a power of ten, `Unit`, and drops trailing zeros. No locale has a say. Returns the
/// end.
template <std::uint32_t Unit>
char* write_number(char* text, double value) {
  char* const limit = text + longest_number;
  if (std::abs(value) >= 1e12) return std::to_chars(text, limit, value).ptr;
  const auto units = static_cast<Index>(2 * std::abs(value) * Unit + 1) / 2;
  if (value < 0 && units > 0) *text++ = '-';
  char* const point = std::to_chars(text, limit, units / Unit).ptr;
  if (units % Unit == 0) return point;
  char* end = std::to_chars(point, limit, static_cast<std::uint32_t>(Unit + units % Unit)).ptr;
  while (end[-1] == '0') --end;
  *point = '.';
  return end;
}

constexpr auto write_measurement = write_number<1'000'000>;
constexpr auto write_coordinate = write_number<100>;

}  // namespace tilewave::detail
