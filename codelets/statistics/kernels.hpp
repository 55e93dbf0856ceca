#pragma once

#include "tilewave/codelets/ordering.hpp"
#include "tilewave/graph/patterns/kernel.hpp"

/// All channels count alike.
namespace tilewave::detail {

constexpr int byte_values = 256;
constexpr int most_bins = 4096;

/// Bins of one width, the last of which includes its end; or the next digit of the keys that begin
/// with a prefix.
struct Binning {
  /// A sample in no bin gives `bins`.
  template <class T>
  TILEWAVE_HOST_DEVICE int by_value(T value) const {
    const double place = (value - lowest) * bins / (highest - lowest);
    return static_cast<int>(value >= lowest && value <= highest ? (place < bins ? place : bins - 1)
                                                                : bins);
  }
  template <class T>
  TILEWAVE_HOST_DEVICE int by_digit(T value) const {
    const std::uint32_t digit = (key_of(value) >> *shift) - prefix * bins;
    return digit < static_cast<std::uint32_t>(bins) && is_number(value) ? static_cast<int>(digit)
                                                                        : bins;
  }

  bool is_each_byte(SampleType type) const {
    return type == SampleType::uint8 && bins == byte_values &&
           (shift || (lowest == 0 && highest == byte_values));
  }

  int bins = 0;
  double lowest = 0;
  double highest = 0;
  std::optional<int> shift;
  std::uint32_t prefix = 0;
};

/// The same samples, as one channel.
inline ConstView as_samples(ConstView pixels) {
  pixels.box.end.x = pixels.box.begin.x + pixels.width() * pixels.format.channels;
  pixels.format.channels = 1;
  return pixels;
}

/// The extremes are kept as the lowest key and the lowest inverted key, so that both start so.
constexpr double no_key = UINT32_MAX;

namespace cpu {
void count_in_bins(const Binning& binning, const ConstView& pixels, std::span<double> counts);
void find_extremes(const ConstView& pixels, Statistics, std::span<double> keys);
void add_up(const ConstView& pixels, Statistics, std::span<double> sums);
}  // namespace cpu

namespace cuda {
void count_in_bins(const Binning& binning, const ConstView& pixels, std::span<double> counts,
                   Gpu& gpu);
void find_extremes(const ConstView& pixels, Statistics, std::span<double> keys, Gpu& gpu);
void add_up(const ConstView& pixels, Statistics, std::span<double> sums, Gpu& gpu);
}  // namespace cuda

}  // namespace tilewave::detail
