#include "tilewave/codelets/features/kernels.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"

namespace tilewave::detail {
namespace {

/// How often each level from 0 to 255 occurs.
struct Histogram {
  /// The level of the value at a place in sorted order, and how many values have lower levels.
  std::pair<int, Index> level_at(Index place) const {
    std::pair<int, Index> found{lowest, 0};
    while (place >= found.second + counts[found.first]) found.second += counts[found.first++];
    return found;
  }

  std::array<std::int32_t, 256> counts{};
  int lowest = 0;
  int highest = 255;
};

/// The sums are of powers of the distance from the mean.
struct Moments {
  double mean, median, lowest, highest, second, third, fourth;
};

void write(const Moments& moments, const Histogram& histogram, Index values, double unit,
           RowWriter& row) {
  const CountLogarithms log2_of;
  const double all = log2_of(values);
  double surprise = 0;
  Index squares = 0;
  for (int level = histogram.lowest; level <= histogram.highest; ++level) {
    const Index times = histogram.counts[level];
    surprise += static_cast<double>(times) * (all - log2_of(times));
    squares += times * times;
  }
  const auto count = static_cast<double>(values);
  const double variance = moments.second / count;
  const bool varies = moments.highest > moments.lowest;
  row.add({unit * moments.mean, unit * moments.median, unit * moments.lowest,
           unit * moments.highest, varies ? unit * std::sqrt(variance) : 0, surprise / count,
           static_cast<double>(squares) / (count * count),
           varies ? moments.third / count / (variance * std::sqrt(variance)) : 0,
           varies ? moments.fourth / count / (variance * variance) - 3 : 0});
}

void write_nothing(RowWriter& row) {
  for (std::size_t column = 0; column < moment_names.size(); ++column) row.add({NAN});
}

/// As scikit-image scales it: the root of the mean square of the two sums, each over 4.
double length_of(std::int32_t squares) { return std::sqrt(squares / 32.0); }

/// Sums run in so many lanes on every processor, so that all round alike.
constexpr std::size_t lanes = 4;
using Lanes [[gnu::vector_size(lanes * sizeof(double))]] = double;

/// The span has room to be filled up to whole vectors.
void sum_powers(std::span<double> padded, std::size_t count, Moments& moments) {
  const auto add_up = [](const Lanes& sums) { return (sums[0] + sums[1]) + (sums[2] + sums[3]); };
  Lanes next{};
  std::array<Lanes, 4> sums{};
  std::fill_n(&padded[count], lanes - 1, 0);
  for (std::size_t at = 0; at < count; at += lanes) {
    std::memcpy(&next, &padded[at], sizeof next);
    sums[0] += next;
  }
  const double mean = moments.mean = add_up(sums[0]) / static_cast<double>(count);
  std::fill_n(&padded[count], lanes - 1, mean);
  for (std::size_t at = 0; at < count; at += lanes) {
    std::memcpy(&next, &padded[at], sizeof next);
    next -= mean;
    const Lanes squared = next * next;
    sums[1] += squared;
    sums[2] += squared * next;
    sums[3] += squared * squared;
  }
  moments.second = add_up(sums[1]);
  moments.third = add_up(sums[2]);
  moments.fourth = add_up(sums[3]);
}

/// Only the values at the middle levels are sorted. It overwrites the squares.
double median_length(std::span<std::int32_t> squares, const std::uint8_t* levels,
                     const Histogram& histogram) {
  const Index lower = (std::ssize(squares) - 1) / 2;
  const Index upper = std::ssize(squares) / 2;
  const auto [first, before] = histogram.level_at(lower);
  const auto span = static_cast<unsigned>(histogram.level_at(upper).first - first);
  Index count = 0;
  for (std::size_t at = 0; at < squares.size(); ++at) {
    squares[count] = squares[at];
    count += static_cast<unsigned>(levels[at] - first) <= span ? 1 : 0;
  }
  const auto middle = squares.begin() + (lower - before);
  std::nth_element(squares.begin(), middle, squares.begin() + count);
  const auto next = upper > lower ? std::min_element(middle + 1, squares.begin() + count) : middle;
  return (length_of(*middle) + length_of(*next)) / 2;
}

}  // namespace

CountLogarithms::CountLogarithms() {
  static const auto table = [] {
    std::array<double, 2048> all{};
    for (std::size_t count = 1; count < all.size(); ++count) all[count] = std::log2(count);
    return all;
  }();
  known_ = table;
}

void describe_levels(const float* levels, std::span<const std::int32_t> places, double unit,
                     RowWriter& row) {
  if (places.empty()) return write_nothing(row);
  Histogram histogram;
  for (const std::int32_t at : places) ++histogram.counts[static_cast<int>(levels[at])];
  while (histogram.counts[histogram.lowest] == 0) ++histogram.lowest;
  while (histogram.counts[histogram.highest] == 0) --histogram.highest;
  const Index count = std::ssize(places);
  Index sum = 0;
  for (int level = histogram.lowest; level <= histogram.highest; ++level)
    sum += Index{level} * histogram.counts[level];
  const int lower = histogram.level_at((count - 1) / 2).first;
  const int upper = histogram.level_at(count / 2).first;
  Moments moments{.mean = static_cast<double>(sum) / static_cast<double>(count),
                  .median = (lower + upper) / 2.0,
                  .lowest = static_cast<double>(histogram.lowest),
                  .highest = static_cast<double>(histogram.highest)};
  for (int level = histogram.lowest; level <= histogram.highest; ++level) {
    const double away = level - moments.mean;
    const double squares = away * away * histogram.counts[level];
    moments.second += squares;
    moments.third += squares * away;
    moments.fourth += squares * away * away;
  }
  write(moments, histogram, count, unit, row);
}

void describe_gradients(const float* squares, std::span<const std::int32_t> places, double unit,
                        RowWriter& row, Scratch& scratch) {
  if (places.empty()) return write_nothing(row);
  const Scratch::Scope scope(scratch);
  const std::size_t count = places.size();
  const auto picked = scratch.array<std::int32_t>(std::ssize(places));
  const auto lengths = scratch.array<double>(std::ssize(places) + static_cast<Index>(lanes));
  std::uint8_t* levels = scratch.array<std::uint8_t>(std::ssize(places)).data();
  Moments moments{};
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is a slow call.
  const auto level_of = [](double length) { return static_cast<int>(length + 0.5); };
  vectorised([&moments, level_of, squares, places, count, picked, lengths, levels] {
    for (std::size_t at = 0; at < count; ++at)
      picked[at] = static_cast<std::int32_t>(squares[places[at]]);
    std::int32_t least = INT32_MAX;
    std::int32_t most = 0;
    for (std::size_t at = 0; at < count; ++at) {
      least = std::min(least, picked[at]);
      most = std::max(most, picked[at]);
      lengths[at] = length_of(picked[at]);
    }
    std::transform(lengths.data(), lengths.data() + count, levels, level_of);
    moments = {.lowest = length_of(least), .highest = length_of(most)};
    sum_powers(lengths, count, moments);
  });
  Histogram histogram{.lowest = level_of(moments.lowest), .highest = level_of(moments.highest)};
  for (std::size_t at = 0; at < count; ++at) ++histogram.counts[levels[at]];
  moments.median = median_length(picked, levels, histogram);
  write(moments, histogram, std::ssize(places), unit, row);
}

}  // namespace tilewave::detail
