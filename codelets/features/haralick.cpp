#include "tilewave/codelets/features/kernels.hpp"

namespace tilewave::detail {
namespace {

constexpr int levels = 32;
constexpr std::uint8_t outside = levels;

using Texture = std::array<double, texture_names.size()>;
/// Pairs with a pixel outside the object go to an extra row and column.
using PairCounts = std::array<std::array<std::int32_t, levels + 1>, levels + 1>;

double surprise(double share) { return share > 0 ? -share * std::log2(share) : 0; }

struct Spread {
  explicit Spread(std::span<const double> shares) {
    for (int value = 0; value < std::ssize(shares); ++value) mean += value * shares[value];
    for (int value = 0; value < std::ssize(shares); ++value) {
      variance += (value - mean) * (value - mean) * shares[value];
      entropy += surprise(shares[value]);
    }
  }

  double mean = 0;
  double variance = 0;
  double entropy = 0;
};

/// Each pair counts both ways round. Without any, there is no texture.
std::optional<Texture> texture_of(const PairCounts& counts) {
  Index pairs = 0;
  for (int a = 0; a < levels; ++a) {
    for (int b = 0; b < levels; ++b) pairs += counts[a][b];
  }
  if (pairs == 0) return std::nullopt;
  std::array<double, levels> singles{};
  std::array<double, levels> differences{};
  std::array<double, 2 * levels> sums{};
  double second_moment = 0;
  double homogeneity = 0;
  double entropy = 0;
  for (int a = 0; a < levels; ++a) {
    for (int b = 0; b <= a; ++b) {
      const int count = a == b ? counts[a][a] : counts[a][b] + counts[b][a];
      if (count == 0) continue;
      const double share = count / static_cast<double>(pairs);
      const int cells = a == b ? 1 : 2;
      singles[a] += share / 2;
      singles[b] += share / 2;
      differences[a - b] += share;
      sums[a + b] += share;
      second_moment += share * share / cells;
      homogeneity += share / (1 + (a - b) * (a - b));
      entropy += cells * surprise(share / cells);
    }
  }
  const Spread single(singles);
  const Spread difference(differences);
  const Spread sum(sums);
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
  const auto patch = scratch.filled<std::uint8_t>(box.size().pixels(), outside);
  for (const Run& run : object) {
    const std::uint8_t* values = grey.part(run.box()).row<std::uint8_t>(0);
    std::transform(values, values + run.length(),
                   &patch[(run.y - box.begin.y) * stride + run.begin - box.begin.x],
                   [](std::uint8_t value) { return value / (256 / levels); });
  }
  Texture mean{};
  double directions = 0;
  for (const Index step : {Index{1}, stride - 1, stride, stride + 1}) {
    PairCounts counts{};
    for (Index at = 0; at + step < std::ssize(patch); ++at) ++counts[patch[at]][patch[at + step]];
    const std::optional<Texture> texture = texture_of(counts);
    if (!texture) continue;
    std::transform(mean.begin(), mean.end(), texture->begin(), mean.begin(), std::plus<>());
    ++directions;
  }
  for (double& value : mean) value /= directions;
  row.add(mean);
}

}  // namespace tilewave::detail
