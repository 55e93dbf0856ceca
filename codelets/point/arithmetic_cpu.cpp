#include "tilewave/codelets/point/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/point/arithmetic_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Applies `on_vectors(a, b)` to 8-bit samples where it can, and else `on_samples(a, b)`. With one
/// input, `b` is `a`.
template <class OnVectors, class OnSamples>
HWY_INLINE void transform(const KernelCall& call, OnVectors on_vectors, OnSamples on_samples) {
  const View& output = call.output;
  const Index count = output.width() * output.format.channels;
  visit_sample_type(output.format.type, [&]<class T>(T) HWY_ATTR {
    for_each_row(output, [&](Index y, Index z) HWY_ATTR {
      const T* a = call.inputs.front().row<T>(y, z);
      const T* b = call.inputs.back().row<T>(y, z);
      T* result = output.row<T>(y, z);
      Index x = 0;
      if constexpr (std::is_same_v<T, std::uint8_t>) {
        const hn::ScalableTag<T> tag;
        const auto lanes = static_cast<Index>(hn::Lanes(tag));
        for (const Index end = count - lanes; x <= end; x += lanes) {
          hn::StoreU(on_vectors(hn::LoadU(tag, a + x), hn::LoadU(tag, b + x)), tag, result + x);
        }
      }
      for (; x < count; ++x) result[x] = on_samples(a[x], b[x]);
    });
  });
}

void invert_samples(const KernelCall& call) {
  transform(
      call, [](auto a, auto) HWY_ATTR { return hn::Not(a); },
      []<class T>(T a, T) -> T {
        if constexpr (std::is_floating_point_v<T>) {
          return -a;
        } else {
          return ~a;
        }
      });
}

void add_to_samples(double value, const KernelCall& call) {
  const hn::ScalableTag<std::uint8_t> tag;
  const auto raise = saturate<std::uint8_t>(value);
  const auto lower = saturate<std::uint8_t>(-std::floor(value + 0.5));
  transform(
      call,
      [&](auto a, auto) HWY_ATTR {
        return hn::SaturatedSub(hn::SaturatedAdd(a, hn::Set(tag, raise)), hn::Set(tag, lower));
      },
      [value]<class T>(T a, T) {
        return saturate<T>(a + (std::is_integral_v<T> ? std::floor(value + 0.5) : value));
      });
}

void subtract_samples(const KernelCall& call) {
  transform(
      call, [](auto a, auto b) HWY_ATTR { return hn::SaturatedSub(a, b); },
      []<class T>(T a, T b) { return saturate<T>(static_cast<double>(a) - b); });
}

void minimum_of_samples(const KernelCall& call) {
  transform(
      call, [](auto a, auto b) HWY_ATTR { return hn::Min(a, b); },
      []<class T>(T a, T b) { return std::min(a, b); });
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(invert_samples);
HWY_EXPORT(add_to_samples);
HWY_EXPORT(subtract_samples);
HWY_EXPORT(minimum_of_samples);

void cpu::invert(const KernelCall& call) { HWY_DYNAMIC_DISPATCH(invert_samples)(call); }
void cpu::subtract(const KernelCall& call) { HWY_DYNAMIC_DISPATCH(subtract_samples)(call); }
void cpu::minimum(const KernelCall& call) { HWY_DYNAMIC_DISPATCH(minimum_of_samples)(call); }
void cpu::add(double value, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(add_to_samples)(value, call);
}

}  // namespace tilewave::detail
#endif
