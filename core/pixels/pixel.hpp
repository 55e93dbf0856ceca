#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "tilewave/core/error.hpp"
#include "tilewave/core/geometry/geometry.hpp"
#include "tilewave/core/host_device.hpp"

namespace tilewave {

/// `binary` takes one bit per pixel: bit `x % 64` of the row's word `x / 64`.
enum class SampleType { binary, uint8, uint16, int16, int32, float32 };

using Word = std::uint64_t;
constexpr Index word_bits = 64;

/// Channels are interleaved. Binary images have one.
struct PixelFormat {
  SampleType type = SampleType::uint8;
  int channels = 1;

  constexpr bool is_binary() const { return type == SampleType::binary; }
  Index sample_bits() const;
  /// For a binary format: the one byte in which a `Pixel` holds it.
  Index pixel_bytes() const { return divide_up(sample_bits(), 8) * channels; }
  Index row_bytes(Index width) const {
    return is_binary() ? round_up(width, word_bits) / 8 : width * pixel_bytes();
  }
  Index bytes(Size size) const { return row_bytes(size.width) * size.height * size.depth; }

  friend bool operator==(const PixelFormat&, const PixelFormat&) = default;
};

constexpr PixelFormat binary_format{SampleType::binary, 1};
constexpr PixelFormat grey_format{SampleType::uint8, 1};
constexpr PixelFormat rgb_format{SampleType::uint8, 3};

std::string to_string(SampleType type);
/// "uint8", or "uint8 with 3 channels".
std::string to_string(PixelFormat format);

/// The extremes of a type; infinite for `float32`.
double lowest_value(SampleType type);
double highest_value(SampleType type);

/// Calls `function` with a zero of the C++ type that stands for `type`, which is not `binary`.
template <class Function>
decltype(auto) visit_sample_type(SampleType type, Function&& function) {
  if (type == SampleType::uint8) return function(std::uint8_t{});
  if (type == SampleType::uint16) return function(std::uint16_t{});
  if (type == SampleType::int16) return function(std::int16_t{});
  if (type == SampleType::int32) return function(std::int32_t{});
  detail::ensure(type == SampleType::float32, "binary samples have no C++ type");
  return function(float{});
}

/// Rounds to the nearest value of `T`, halves upwards, and clamps. NaN becomes an integer 0.
template <class T>
TILEWAVE_HOST_DEVICE T saturate(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    const double rounded = std::floor(value + 0.5);
    if (rounded <= Limits::lowest()) return Limits::lowest();
    return rounded >= Limits::max() ? Limits::max() : static_cast<T>(rounded);
  }
}

/// The value of one pixel, in a format that its user knows.
class Pixel {
 public:
  Pixel() = default;
  /// Sets every channel to `value`, saturated.
  Pixel(PixelFormat format, double value);
  Pixel(const std::byte* bytes, Index count)
      : bytes_(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(count)) {}

  const std::byte* data() const { return reinterpret_cast<const std::byte*>(bytes_.data()); }
  /// The bytes, as a key for maps.
  const std::string& key() const { return bytes_; }
  bool is_zero() const { return bytes_.find_first_not_of('\0') == std::string::npos; }

  friend bool operator==(const Pixel&, const Pixel&) = default;

 private:
  std::string bytes_;
};

}  // namespace tilewave
