#pragma once

#include <array>
#include <span>

#include "tilewave/graph/table_summary.hpp"

/// Exact statistics of a column, from passes over its values in any order and on any ranks.
namespace tilewave::detail {

/// For a finite value.
inline Index in_millionths(double value) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and just as the CSV rounds.
  const auto units = static_cast<Index>(std::min(std::abs(value), 1e9) * 1e6 + 0.5);
  return value < 0 ? -units : units;
}

/// What the first pass gives.
struct ColumnTotals {
  __extension__ using Wide = __int128;

  void add(Index units) { *this += {units, Wide{units} * units, 1, units, units}; }
  ColumnTotals& operator+=(const ColumnTotals& other) {
    sum += other.sum;
    // Wrapping around is harmless, since the spread that comes of it fits.
    __builtin_add_overflow(squares, other.squares, &squares);
    count += other.count;
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    return *this;
  }

  Wide sum = 0;
  Wide squares = 0;
  Index count = 0;
  Index lowest = INT64_MAX;
  Index highest = INT64_MIN;
};

/// Of values in millionths. It has no histogram.
ColumnSummary summary_of(std::string name, std::vector<Index> units);

/// Finds the two values beside each quartile, ten bits in each further pass, highest first.
class QuartileSearch {
 public:
  static constexpr int digit_bits = 10;
  static constexpr Index digits = 1 << digit_bits;
  static constexpr int sought = 6;
  /// How many counts a pass has.
  static constexpr Index tally_size = sought * digits;

  QuartileSearch(std::string name, const ColumnTotals& totals);

  bool is_done() const { return unknown_bits_ == 0; }
  /// Several threads can count into one tally.
  void count(Index units, std::span<Index> tally) const;
  /// Takes the tally of all values.
  void narrow(std::span<const Index> tally);
  ColumnSummary summary() const;

 private:
  int next_bits() const { return std::min(unknown_bits_, digit_bits); }

  ColumnTotals totals_;
  ColumnSummary summary_;
  int unknown_bits_ = 0;
  /// Of each sought value: its known bits, and its place among the values that share them.
  std::array<Index, sought> prefixes_{};
  std::array<Index, sought> places_{};
};

}  // namespace tilewave::detail
