#include "tilewave/codelets/features/kernels.hpp"

#include <numeric>

namespace tilewave::detail {
namespace {

constexpr int levels = 32;

using Texture = std::array<double, texture_names.size()>;
using PairCounts = std::array<std::array<std::int32_t, levels + 1>, levels + 1>;

/// Of values from `first` on, which occur so often.
struct Spread {
  Spread(std::span<const Index> counts, int first, Index total) {
    const CountLogarithms log2_of;
    const double all = log2_of(total);
    const auto whole = static_cast<double>(total);
    Index sum = 0;
    for (int value = 0; value < std::ssize(counts); ++value) sum += value * counts[value];
    const double centre = static_cast<double>(sum) / whole;
    for (int value = 0; value < std::ssize(counts); ++value) {
      const auto times = static_cast<double>(counts[value]);
      variance += (value - centre) * (value - centre) * times;
      entropy += times * (all - log2_of(counts[value]));
    }
    mean = first + centre;
    variance /= whole;
    entropy /= whole;
  }

  double mean = 0;
  double variance = 0;
  double entropy = 0;
};

/// The counts are of the `used` levels from `lowest` on. Each pair counts both ways round. Without
/// any, there is no texture.
std::optional<Texture> texture_of(const PairCounts& counts, int lowest, int used) {
  std::array<Index, levels> singles{};
  std::array<Index, levels> differences{};
  std::array<Index, 2 * levels> sums{};
  Index pairs = 0;
  for (int a = 0; a < used; ++a) pairs = std::accumulate(&counts[a][0], &counts[a][used], pairs);
  if (pairs == 0) return std::nullopt;
  const CountLogarithms log2_of;
  const double all = log2_of(2 * pairs);
  double squares = 0;
  double entropy = 0;
  for (int a = 0; a < used; ++a) {
    for (int b = 0; b <= a; ++b) {
      const Index cell = Index{counts[a][b]} + counts[b][a];
      const Index count = a == b ? cell / 2 : cell;
      singles[a] += count;
      singles[b] += count;
      differences[a - b] += count;
      sums[a + b] += count;
      squares += static_cast<double>(count * cell);
      entropy += static_cast<double>(count) * (all - log2_of(cell));
    }
  }
  const auto total = static_cast<double>(pairs);
  const double second_moment = squares / (2 * total * total);
  entropy /= total;
  double homogeneity = 0;
  for (int apart = 0; apart < used; ++apart)
    homogeneity += static_cast<double>(differences[apart]) / (total * (1 + apart * apart));
  const Spread single({singles.data(), static_cast<std::size_t>(used)}, lowest, 2 * pairs);
  const Spread difference({differences.data(), static_cast<std::size_t>(used)}, 0, pairs);
  const Spread sum({sums.data(), static_cast<std::size_t>(2 * used - 1)}, 2 * lowest, pairs);
  const double contrast = difference.variance + difference.mean * difference.mean;
  const double shared_bits = std::max(0.0, 2 * single.entropy - entropy);
  const bool varies = single.variance > 0;
  return Texture{second_moment,
                 contrast,
                 varies ? 1 - contrast / (2 * single.variance) : 1,
                 single.variance,
                 homogeneity,
                 sum.mean,
                 sum.variance,
                 sum.entropy,
                 entropy,
                 difference.variance,
                 difference.entropy,
                 varies ? -shared_bits / single.entropy : 0,
                 std::sqrt(1 - std::exp2(-2 * shared_bits))};
}

}  // namespace

void describe_texture(Object object, const ConstView& grey, RowWriter& row, Scratch& scratch) {
  const Box box = box_of(object).grown({1, 1});
  const Index stride = box.width();
  const auto patch = scratch.filled<std::uint8_t>(box.size().pixels(), levels);
  for (const Run& run : object) {
    const std::uint8_t* values = grey.part(run.box()).row<std::uint8_t>(0);
    std::transform(values, values + run.length(),
                   &patch[(run.y - box.begin.y) * stride + run.begin - box.begin.x],
                   [](std::uint8_t value) { return value / (256 / levels); });
  }
  int lowest = levels;
  int highest = 0;
  for (const int level : patch) {
    lowest = std::min(lowest, level);
    highest = std::max(highest, level % levels);
  }
  // Pairs with a pixel outside the object go to an extra row and column.
  const int used = highest - lowest + 1;
  for (std::uint8_t& level : patch) level = std::min(level - lowest, used);
  Texture mean{};
  double directions = 0;
  for (const Index step : {Index{1}, stride - 1, stride, stride + 1}) {
    PairCounts counts;
    std::fill_n(counts.begin(), used + 1, PairCounts::value_type{});
    for (const Run& run : object) {
      const std::uint8_t* own = &patch[(run.y - box.begin.y) * stride + run.begin - box.begin.x];
      for (Index at = 0; at < run.length(); ++at) ++counts[own[at]][own[at + step]];
    }
    const std::optional<Texture> texture = texture_of(counts, lowest, used);
    if (!texture) continue;
    std::transform(mean.begin(), mean.end(), texture->begin(), mean.begin(), std::plus<>());
    ++directions;
  }
  for (double& value : mean) value /= directions;
  row.add(mean);
}

}  // namespace tilewave::detail
