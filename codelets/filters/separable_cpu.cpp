#include <array>

#include "tilewave/codelets/filters/kernels.hpp"
#include "tilewave/codelets/functors/aligned.hpp"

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

template <class T>
void convolve_slice(const HalfKernel& weights, const KernelCall& call, Index z) {
  const Scratch::Scope scope(call.scratch);
  const Index radius = std::ssize(weights) - 1;
  const Index channels = call.output.format.channels;
  const Index length = call.output.width() * channels;
  const Index padded = round_up(length, row_unit);
  const Index margin = radius * channels;
  float* source = call.scratch.filled<float>(padded + 2 * margin, 0).data();
  float* sums = aligned_array<float>(call.scratch, padded);
  std::vector<const float*> shifted;
  std::vector<float*> blurred;
  for (Index at = 0; at <= 2 * radius; ++at) {
    shifted.push_back(source + at * channels);
    blurred.push_back(aligned_array<float>(call.scratch, padded));
  }
  for (Index y = -radius; y < call.output.height() + radius; ++y) {
    std::copy_n(call.inputs[0].row<T>(y, z) - margin, length + 2 * margin, source);
    std::rotate(blurred.begin(), blurred.begin() + 1, blurred.end());
    weigh(weights, &shifted[radius], length, blurred.back());
    if (y < radius) continue;
    weigh(weights, &blurred[radius], length, sums);
    T* result = call.output.row<T>(y - radius, z);
    for (Index x = 0; x < length; ++x) result[x] = rounded_mean<T>(sums[x]);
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
