#include <array>

#include "tilewave/codelets/filters/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/filters/separable_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// So many sums at once hide the latency of an addition.
constexpr Index vectors = 8;
constexpr Index row_unit = vectors * hn::MaxLanes(hn::ScalableTag<float>());

/// `rows[-k]` and `rows[k]` get the weight `k`.
HWY_INLINE void weigh(const HalfKernel& weights, const float* const* rows, Index length,
                      float* sums) {
  const hn::ScalableTag<float> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const Index count = std::ssize(weights);
  for (Index x = 0; x < length; x += vectors * lanes) {
    std::array<hn::Vec<decltype(tag)>, vectors> totals;
    for (Index at = 0; at < vectors; ++at)
      totals[at] = hn::Mul(hn::LoadU(tag, rows[0] + x + at * lanes), hn::Set(tag, weights[0]));
    for (Index away = 1; away < count; ++away) {
      const float* before = rows[-away] + x;
      const float* after = rows[away] + x;
      for (Index at = 0; at < vectors; ++at) {
        const auto pair =
            hn::Add(hn::LoadU(tag, before + at * lanes), hn::LoadU(tag, after + at * lanes));
        totals[at] = hn::Add(totals[at], hn::Mul(pair, hn::Set(tag, weights[away])));
      }
    }
    for (Index at = 0; at < vectors; ++at) hn::StoreU(totals[at], tag, sums + x + at * lanes);
  }
}

/// The last chunk overlaps the one before, which spares a loop over single samples.
template <Index Chunk, class From, class To, class Function>
HWY_INLINE void convert(const From* HWY_RESTRICT from, Index count, To* HWY_RESTRICT to,
                        Function function) {
  if (count < Chunk) {
    std::transform(from, from + count, to, function);
    return;
  }
  for (Index next = 0; next < count; next += Chunk) {
    const Index first = std::min(next, count - Chunk);
#pragma GCC unroll 1
    for (Index x = 0; x < Chunk; ++x) to[first + x] = function(from[first + x]);
  }
}

/// Strips are so narrow that the rows which a result needs stay in the first cache.
template <class T>
void convolve_slice(const HalfKernel& weights, const KernelCall& call, Index z) {
  constexpr Index cached_floats = 6144;
  constexpr Index chunk = 64;
  constexpr Index cache_line = 16;
  const Scratch::Scope scope(call.scratch);
  const Index radius = std::ssize(weights) - 1;
  const Index rows = 2 * radius + 1;
  const Index last_row = call.output.height() + radius - 1;
  const Index channels = call.output.format.channels;
  const Index whole_length = call.output.width() * channels;
  const Index margin = radius * channels;
  const Index strip = std::max(cached_floats / (rows + 2) / row_unit * row_unit,
                               round_up(2 * margin + 1, row_unit));
  float* source = call.scratch.filled<float>(strip + 2 * margin, 0).data();
  float* sums = call.scratch.array<float>(strip).data();
  // An odd number of cache lines spreads the rows over the cache's sets.
  float* ring = call.scratch.array<float>(rows * (strip + cache_line)).data();
  std::vector<const float*> shifted;
  std::vector<float*> blurred;
  for (Index at = 0; at < rows; ++at) shifted.push_back(source + at * channels);
  for (Index at = 0; at < 2 * rows; ++at)
    blurred.push_back(ring + at % rows * (strip + cache_line));

  for (Index left = 0; left < whole_length; left += strip) {
    const Index length = std::min(strip, whole_length - left);
    const auto load = [&](Index y) HWY_ATTR {
      const auto input = [&](Index row) {
        return call.inputs[0].row<T>(std::min(row, last_row), z) + left - margin;
      };
      // The processor does not foresee the rows of a strip.
      for (Index x = 0; x < length + 2 * margin; x += chunk / Index{sizeof(T)})
        __builtin_prefetch(input(y + 4) + x);
      convert<chunk>(input(y), length + 2 * margin, source, [](T value) { return value; });
    };
    load(-radius);
    for (Index y = -radius, newest = 0; y <= last_row; ++y) {
      newest = newest + 1 == rows ? 0 : newest + 1;
      weigh(weights, &shifted[radius], length, blurred[newest]);
      load(y + 1);  // Early, since shifted loads of what has just been stored are slow.
      if (y < radius) continue;
      const T* upcoming = call.output.row<T>(std::min(y + 4, last_row) - radius, z) + left;
      for (Index x = 0; x < length; x += chunk / Index{sizeof(T)})
        __builtin_prefetch(upcoming + x, 1);
      weigh(weights, &blurred[newest + 1 + radius], length, sums);
      convert<chunk>(sums, length, call.output.row<T>(y - radius, z) + left,
                     [](float mean) { return rounded_mean<T>(mean); });
    }
  }
}

HWY_FLATTEN void convolve_slices(const HalfKernel& weights, const KernelCall& call) {
  const SampleType type = call.output.format.type;
  for (Index z = 0; z < call.output.depth(); ++z) {
    if (type == SampleType::uint8) convolve_slice<std::uint8_t>(weights, call, z);
    if (type == SampleType::uint16) convolve_slice<std::uint16_t>(weights, call, z);
    if (type == SampleType::int16) convolve_slice<std::int16_t>(weights, call, z);
    if (type == SampleType::float32) convolve_slice<float>(weights, call, z);
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(convolve_slices);

void cpu::convolve_twice(const HalfKernel& weights, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(convolve_slices)(weights, call);
}

}  // namespace tilewave::detail
#endif
