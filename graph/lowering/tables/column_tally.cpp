#include "tilewave/graph/lowering/tables/column_tally.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace tilewave::detail {
namespace {

constexpr double unit = 1e6;

/// Counts from a whole number near the mean, so that no large numbers cancel.
double deviation_of(const ColumnTotals& totals) {
  using Wide = ColumnTotals::Wide;
  const Wide centre = totals.sum / totals.count;
  const Wide rest = totals.sum - centre * totals.count;
  Wide squares = 0;
  __builtin_mul_overflow(centre, totals.sum + rest, &squares);
  __builtin_sub_overflow(totals.squares, squares, &squares);
  const auto count = static_cast<double>(totals.count);
  const double spread = static_cast<double>(squares) - static_cast<double>(rest * rest) / count;
  return std::sqrt(spread / (count - 1)) / unit;
}

ColumnSummary summary_of_totals(std::string name, const ColumnTotals& totals) {
  ColumnSummary summary{std::move(name), totals.count};
  if (totals.count == 0) return summary;
  summary.sum = static_cast<double>(totals.sum) / unit;
  summary.mean = static_cast<double>(totals.sum) / static_cast<double>(totals.count) / unit;
  if (totals.count > 1) summary.deviation = deviation_of(totals);
  summary.minimum = static_cast<double>(totals.lowest) / unit;
  summary.maximum = static_cast<double>(totals.highest) / unit;
  return summary;
}

using Beside = std::array<Index, QuartileSearch::sought>;

/// Of the two values beside each quartile, among so many in order.
Beside places_among(Index count) {
  Beside places{};
  for (int index = 0; index < QuartileSearch::sought; ++index) {
    const Index quarters = (index / 2 + 1) * (count - 1);
    places.at(index) = index % 2 == 0 ? quarters / 4 : divide_up(quarters, 4);
  }
  return places;
}

ColumnSummary with_quartiles(ColumnSummary summary, const Beside& values) {
  const auto quartile = [&](int number) {
    return std::lerp(static_cast<double>(values.at(2 * number - 2)),
                     static_cast<double>(values.at(2 * number - 1)),
                     static_cast<double>(number * (summary.count - 1) % 4) / 4) /
           unit;
  };
  summary.lower_quartile = quartile(1);
  summary.median = quartile(2);
  summary.upper_quartile = quartile(3);
  return summary;
}

}  // namespace

ColumnSummary summary_of(std::string name, std::vector<Index> units) {
  if (units.empty()) return {std::move(name)};
  ColumnTotals totals;
  for (const Index value : units) totals.add(value);
  std::sort(units.begin(), units.end());
  Beside values = places_among(totals.count);
  for (Index& value : values) value = units[value];
  return with_quartiles(summary_of_totals(std::move(name), totals), values);
}

QuartileSearch::QuartileSearch(std::string name, const ColumnTotals& totals)
    : totals_(totals), summary_(summary_of_totals(std::move(name), totals)) {
  if (totals.count == 0) return;
  unknown_bits_ = std::bit_width(static_cast<std::uint64_t>(totals.highest - totals.lowest));
  summary_.bin_width = std::ldexp(1 / unit, unknown_bits_ - next_bits());
  if (is_done()) summary_.histogram = {totals.count};
  places_ = places_among(totals.count);
}

void QuartileSearch::count(Index units, std::span<Index> tally) const {
  const Index key = units - totals_.lowest;
  // The prefixes are in order, and equal ones share the counts of the first.
  for (int index = 0; index < sought; ++index) {
    if (key >> unknown_bits_ != prefixes_[index]) continue;
    const Index digit = key >> (unknown_bits_ - next_bits()) & ((1 << next_bits()) - 1);
    std::atomic_ref(tally[index * digits + digit]).fetch_add(1, std::memory_order_relaxed);
    return;
  }
}

void QuartileSearch::narrow(std::span<const Index> tally) {
  if (is_done()) return;
  const int bits = next_bits();
  unknown_bits_ -= bits;
  if (summary_.histogram.empty()) {
    const Index bins = ((totals_.highest - totals_.lowest) >> unknown_bits_) + 1;
    summary_.histogram.assign(tally.begin(), tally.begin() + bins);
  }
  const std::array<Index, sought> before = prefixes_;
  for (int index = 0; index < sought; ++index) {
    const auto first = std::find(before.begin(), before.end(), before.at(index)) - before.begin();
    const auto counts = tally.subspan(first * digits, digits);
    Index digit = 0;
    for (; places_.at(index) >= counts[digit]; ++digit) places_.at(index) -= counts[digit];
    prefixes_.at(index) = before.at(index) << bits | digit;
  }
}

ColumnSummary QuartileSearch::summary() const {
  if (totals_.count == 0) return summary_;
  Beside values = prefixes_;
  for (Index& value : values) value += totals_.lowest;
  return with_quartiles(summary_, values);
}

}  // namespace tilewave::detail
