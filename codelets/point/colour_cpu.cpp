#include <cstring>

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/point/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/point/colour_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using std::uint8_t;

using Bytes = hn::ScalableTag<uint8_t>;

/// Stores `combine(red, green, blue)` for all whole vectors. Returns the first pixel that is left.
template <class Combine>
HWY_INLINE Index combine_colours(const uint8_t* rgb, Index width, uint8_t* result,
                                 Combine combine) {
  const auto lanes = static_cast<Index>(hn::Lanes(Bytes()));
  Index x = 0;
  for (; x + lanes <= width; x += lanes) {
    auto red = hn::Zero(Bytes());
    auto green = red;
    auto blue = red;
    hn::LoadInterleaved3(Bytes(), rgb + 3 * x, red, green, blue);
    hn::StoreU(combine(red, green, blue), Bytes(), result + x);
  }
  return x;
}

void channel_of_rgb(const uint8_t* rgb, Index width, Index index, uint8_t* result) {
  const auto pick = [index](auto red, auto green, auto blue) HWY_ATTR {
    if (index == 0) return red;
    return index == 1 ? green : blue;
  };
  for (Index x = combine_colours(rgb, width, result, pick); x < width; ++x) {
    result[x] = rgb[3 * x + index];
  }
}

void grey_of_rgb(const uint8_t* rgb, Index width, uint8_t* result) {
  Index x = 0;
#if HWY_TARGET != HWY_SCALAR
  // Even and odd pixels are weighed apart, in 16-bit lanes.
  x = combine_colours(rgb, width, result, [](auto red, auto green, auto blue) HWY_ATTR {
    const hn::ScalableTag<std::uint16_t> pairs;
    const auto low = hn::Set(pairs, 0xff);
    auto even = hn::Set(pairs, 128);
    auto odd = even;
    const auto weigh = [&](auto colour, std::uint16_t weight) HWY_ATTR {
      const auto both = hn::BitCast(pairs, colour);
      even = hn::Add(even, hn::Mul(hn::And(both, low), hn::Set(pairs, weight)));
      odd = hn::Add(odd, hn::Mul(hn::ShiftRight<8>(both), hn::Set(pairs, weight)));
    };
    weigh(red, 77);
    weigh(green, 150);
    weigh(blue, 29);
    return hn::BitCast(Bytes(), hn::Or(hn::ShiftRight<8>(even), hn::AndNot(low, odd)));
  });
#endif
  for (; x < width; ++x) {
    result[x] = grey_of(rgb[3 * x], rgb[3 * x + 1], rgb[3 * x + 2]);
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

namespace {

void channel_of_four(const std::uint8_t* pixels, Index width, int index, std::uint8_t* result) {
  for (Index x = 0; x < width; ++x) {
    std::uint32_t pixel = 0;
    std::memcpy(&pixel, pixels + 4 * x, sizeof pixel);
    result[x] = static_cast<std::uint8_t>(pixel >> 8 * index);
  }
}

}  // namespace

HWY_EXPORT(channel_of_rgb);
HWY_EXPORT(grey_of_rgb);

void cpu::channel(Index index, const KernelCall& call) {
  const ConstView& input = call.inputs[0];
  for_each_row(input, [&](Index y, Index z) {
    if (input.format == rgb_format) {
      HWY_DYNAMIC_DISPATCH(channel_of_rgb)
      (input.row<std::uint8_t>(y, z), input.width(), index, call.output.row<std::uint8_t>(y, z));
      return;
    }
    if (input.format == PixelFormat{SampleType::uint8, 4}) {
      return vectorised([&] {
        channel_of_four(input.row<std::uint8_t>(y, z), input.width(), static_cast<int>(index),
                        call.output.row<std::uint8_t>(y, z));
      });
    }
    visit_sample_type(input.format.type, [&]<class T>(T) {
      const T* from = input.row<T>(y, z) + index;
      T* to = call.output.row<T>(y, z);
      for (Index x = 0; x < input.width(); ++x) to[x] = from[x * input.format.channels];
    });
  });
}

void cpu::grey(const KernelCall& call) {
  const ConstView& input = call.inputs[0];
  for_each_row(input, [&](Index y, Index z) {
    HWY_DYNAMIC_DISPATCH(grey_of_rgb)
    (input.row<std::uint8_t>(y, z), input.width(), call.output.row<std::uint8_t>(y, z));
  });
}

}  // namespace tilewave::detail
#endif
