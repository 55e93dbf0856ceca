#include "tilewave/codelets/features/kernels.hpp"

namespace tilewave::detail {
namespace {

using Counts = std::array<std::int32_t, 256>;

// NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is a slow call.
int level_of(double value) { return static_cast<int>(value + 0.5); }

/// The value at a place in sorted order. Only those of its level are searched.
double value_at(Index place, std::span<const double> values, const Counts& counts,
                Scratch& scratch) {
  int level = 0;
  for (; place >= counts[level]; ++level) place -= counts[level];
  const Scratch::Scope scope(scratch);
  const auto alike = scratch.array<double>(counts[level] + 1);
  std::size_t count = 0;
  for (const double value : values) {
    alike[count] = value;
    count += level_of(value) == level ? 1 : 0;
  }
  std::nth_element(alike.begin(), alike.begin() + place, alike.end() - 1);
  return alike[place];
}

}  // namespace

void describe_values(std::span<const double> values, double unit, RowWriter& row,
                     Scratch& scratch) {
  if (values.empty()) {
    for (std::size_t column = 0; column < moment_names.size(); ++column) row.add({NAN});
    return;
  }
  const auto count = static_cast<double>(values.size());
  Counts counts{};
  double sum = 0;
  double lowest = values[0];
  double highest = values[0];
  for (const double value : values) {
    ++counts[level_of(value)];
    sum += value;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  const double mean = sum / count;
  double second = 0;
  double third = 0;
  double fourth = 0;
  for (const double value : values) {
    const double squared = (value - mean) * (value - mean);
    second += squared;
    third += squared * (value - mean);
    fourth += squared * squared;
  }
  double entropy = 0;
  double energy = 0;
  for (const std::int32_t times : counts) {
    if (times == 0) continue;
    const double share = times / count;
    entropy -= share * std::log2(share);
    energy += share * share;
  }
  double median = value_at(std::ssize(values) / 2, values, counts, scratch);
  if (values.size() % 2 == 0)
    median = (median + value_at(std::ssize(values) / 2 - 1, values, counts, scratch)) / 2;
  const double variance = second / count;
  const bool varies = highest > lowest;
  row.add({unit * mean, unit * median, unit * lowest, unit * highest, unit * std::sqrt(variance),
           entropy, energy, varies ? third / count / (variance * std::sqrt(variance)) : 0,
           varies ? fourth / count / (variance * variance) - 3 : 0});
}

}  // namespace tilewave::detail
