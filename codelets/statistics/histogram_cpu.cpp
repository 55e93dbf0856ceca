#include <array>
#include <functional>

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/statistics/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

template <class T, class BinOf>
void count_by(const ConstView& samples, std::span<double> counts, BinOf bin_of) {
  std::vector<Index> seen(counts.size() + 1);
  std::vector<int> bins(samples.width());
  vectorised([&] {
    for_each_row(samples, [&](Index y, Index z) {
      std::transform(samples.row<T>(y, z), samples.row<T>(y, z) + bins.size(), bins.begin(),
                     bin_of);
      for (const int bin : bins) ++seen[bin];
    });
  });
  std::transform(counts.begin(), counts.end(), seen.begin(), counts.begin(), std::plus<>());
}

void count_bytes(const ConstView& samples, std::span<double> counts) {
  std::array<Index, byte_values> seen{};
  for_each_row(samples, [&](Index y, Index z) {
    for (const auto value : std::span(samples.row<std::uint8_t>(y, z), samples.width()))
      ++seen[value];
  });
  std::transform(seen.begin(), seen.end(), counts.begin(), counts.begin(), std::plus<>());
}

}  // namespace

void count_in_bins(const Binning& binning, const ConstView& pixels, std::span<double> counts) {
  const ConstView samples = as_samples(pixels);
  if (binning.is_each_byte(pixels.format.type)) return count_bytes(samples, counts);
  visit_sample_type(pixels.format.type, [&]<class T>(T) {
    if (binning.shift) {
      count_by<T>(samples, counts, [binning](T value) { return binning.by_digit(value); });
    } else {
      count_by<T>(samples, counts, [binning](T value) { return binning.by_value(value); });
    }
  });
}

}  // namespace tilewave::detail::cpu
