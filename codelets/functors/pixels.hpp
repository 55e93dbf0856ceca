#pragma once

#include <array>
#include <cstring>

#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/core/pixels/view.hpp"

/// Pixels as C++ values: `bool` for a binary one, a number, or a `std::array` of channels.
namespace tilewave {
namespace detail {

template <class Value>
constexpr PixelFormat format_of() {
  if constexpr (std::is_class_v<Value>) {
    return {format_of<typename Value::value_type>().type, std::tuple_size_v<Value>};
  } else if constexpr (std::is_same_v<Value, bool>) {
    return binary_format;
  } else if constexpr (std::is_same_v<Value, std::uint8_t>) {
    return {SampleType::uint8};
  } else if constexpr (std::is_same_v<Value, std::uint16_t>) {
    return {SampleType::uint16};
  } else if constexpr (std::is_same_v<Value, std::int16_t>) {
    return {SampleType::int16};
  } else if constexpr (std::is_same_v<Value, std::int32_t>) {
    return {SampleType::int32};
  } else {
    static_assert(std::is_same_v<Value, float>,
                  "a sample is bool, uint8_t, uint16_t, int16_t, int32_t or float");
    return {SampleType::float32};
  }
}

template <class Value>
TILEWAVE_HOST_DEVICE Value pixel_in(const std::byte* row, Index x) {
  if constexpr (std::is_same_v<Value, bool>) {
    return bits::test(reinterpret_cast<const Word*>(row), x);
  } else {
    return reinterpret_cast<const Value*>(row)[x];
  }
}

/// Sets a binary row to `test(x)`, in a way that can become vector code.
template <class Test>
void test_row(Word* row, Index width, Test test) {
  constexpr Index batch = 4 * word_bits;
  for (Index first = 0; first < width; first += batch) {
    const Index count = std::min(batch, width - first);
    std::array<std::uint8_t, batch> flags{};
    for (Index x = 0; x < count; ++x) flags[x] = test(first + x) ? 1 : 0;
    for (Index byte = 0; byte < round_up(count, word_bits) / 8; ++byte) {
      Word eight = 0;
      std::memcpy(&eight, &flags[8 * byte], sizeof eight);
      reinterpret_cast<std::uint8_t*>(row)[first / 8 + byte] = eight * 0x0102040810204080 >> 56;
    }
  }
}

/// A byte of 0 or 1 for each pixel of a binary row, up to the next multiple of eight.
inline void unpack_row(const Word* row, Index width, std::uint8_t* flags) {
  constexpr Word ones = 0x0101010101010101;
  for (Index byte = 0; byte < divide_up(width, 8); ++byte) {
    const Word picked =
        reinterpret_cast<const std::uint8_t*>(row)[byte] * ones & 0x8040201008040201;
    const Word eight = (picked + 0x7f * ones) >> 7 & ones;
    std::memcpy(flags + 8 * byte, &eight, sizeof eight);
  }
}

}  // namespace detail

/// The pixels around one, as far as the stencil's halo goes.
template <class Value>
class Neighbourhood {
 public:
  TILEWAVE_HOST_DEVICE Neighbourhood(const ConstView& image, Point at)
      : row_(image.row<std::byte>(at.y, at.z)),
        x_(at.x),
        row_stride_(image.row_stride),
        plane_stride_(image.plane_stride) {}

  TILEWAVE_HOST_DEVICE Value operator()(Index dx, Index dy, Index dz = 0) const {
    return detail::pixel_in<Value>(row_ + dy * row_stride_ + dz * plane_stride_, x_ + dx);
  }

 private:
  const std::byte* row_;
  Index x_;
  Index row_stride_;
  Index plane_stride_;
};

}  // namespace tilewave
