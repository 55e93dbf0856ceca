// A slice, with its halo, is copied into one flat array. An offset in the image is then a distance
// in the array, and a pass is a plain loop. What wraps around a row's end spoils only the halo. The
// passes work in place and follow each other a few rows apart, so they stay in the first cache.

#include "tilewave/codelets/morphology/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/morphology/morphology_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <Extremum Kind, class T>
struct SampleOperations {
  using Element = T;
  static constexpr Index per_element = 1;
  hn::ScalableTag<T> tag;

  HWY_INLINE auto load(const T* at, Index offset) const { return hn::LoadU(tag, at + offset); }
  template <class Vector>
  HWY_INLINE Vector pick(Vector a, Vector b) const {
    return Kind == Extremum::minimum ? hn::Min(a, b) : hn::Max(a, b);
  }
};

template <Extremum Kind>
struct BitOperations {
  using Element = Word;
  static constexpr Index per_element = word_bits;
  hn::ScalableTag<Word> tag;

  HWY_INLINE auto load(const Word* at, Index offset) const {
    const Word* word = at + (offset >> 6);
    const auto shift = static_cast<int>(offset & 63);
    return hn::Or(hn::ShiftRightSame(hn::LoadU(tag, word), shift),
                  hn::ShiftLeftSame(hn::ShiftLeft<1>(hn::LoadU(tag, word + 1)), 63 - shift));
  }
  template <class Vector>
  HWY_INLINE Vector pick(Vector a, Vector b) const {
    return Kind == Extremum::minimum ? hn::And(a, b) : hn::Or(a, b);
  }
};

/// A pass under way. It leaves each result `lag` elements before its pixel, where it is in no
/// later pixel's way.
struct Sweep {
  Index step;
  Index second_step;
  Index lag;
  Index done = 0;
};

/// Goes as far as the first `ready` elements allow.
template <class Operations, class T>
HWY_INLINE void advance(Operations operations, Sweep& sweep, T* flat, Index ready) {
  const auto lanes = static_cast<Index>(hn::Lanes(operations.tag));
  const auto [step, second_step, lag, done] = sweep;
  const T* from = flat + lag;
  const auto line = [&](Index at, Index offset) HWY_ATTR {
    const auto ends =
        operations.pick(operations.load(from + at, -offset), operations.load(from + at, offset));
    return operations.pick(hn::LoadU(operations.tag, from + at), ends);
  };
  const Index last = ready - 2 * lag - lanes;
  Index at = done;
  if (second_step == 0) {
#pragma GCC unroll 4
    for (; at <= last; at += lanes) hn::StoreU(line(at, step), operations.tag, flat + at);
  } else {
    for (; at <= last; at += lanes)
      hn::StoreU(operations.pick(line(at, step), line(at, second_step)), operations.tag, flat + at);
  }
  sweep.done = at;
}

template <class Operations>
void filter_slice(Operations operations, const Decomposition& element, const KernelCall& call,
                  Index z) {
  using T = typename Operations::Element;
  constexpr Index unit = Operations::per_element;
  constexpr Index per_turn = 4096 / sizeof(T);
  const auto lanes = static_cast<Index>(hn::Lanes(operations.tag));
  const View& output = call.output;
  const Index radius = element.radius;
  const Index channels = output.format.channels;
  const Index left = divide_up(radius * channels, unit);
  const Index length = left + divide_up((output.width() + radius) * channels, unit);
  const Index stride = round_up(length, lanes);
  const Index rows = output.height() + 2 * radius;

  std::vector<Sweep> sweeps;
  Index lags = 0;
  const auto distance = [&](Point step) { return step.y * stride * unit + step.x * channels; };
  for (const auto& [step, second_step] : element.passes) {
    const Index reach = std::max(distance(step), distance(second_step)) / unit + 1;
    sweeps.push_back({distance(step), distance(second_step), round_up(reach, lanes)});
    lags += sweeps.back().lag;
  }
  // What follows the last row is arbitrary, and only lets the passes finish.
  const Index room = rows * stride + 3 * lags + std::ssize(sweeps) * lanes;
  const Scratch::Scope scope(call.scratch);
  T* flat = call.scratch.array<T>(room).data();

  for (Index taken = 0, given = 0; given < output.height();) {
    for (const Index end = std::min(rows, taken + divide_up(per_turn, stride)); taken < end;
         ++taken)
      std::copy_n(call.inputs[0].row<T>(taken - radius, z) - left, length,
                  flat + lags + taken * stride);
    Index ready = taken == rows ? room : lags + taken * stride;
    for (Sweep& sweep : sweeps) {
      advance(operations, sweep, flat, ready);
      ready = sweep.done;
    }
    for (; given < output.height() && (given + radius + 1) * stride <= ready; ++given) {
      std::copy_n(flat + (given + radius) * stride + left,
                  divide_up(output.width() * channels, unit), output.row<T>(given, z));
    }
  }
}

template <class Operations>
void filter(Operations operations, const Decomposition& element, const KernelCall& call) {
  for (Index z = 0; z < call.output.depth(); ++z) filter_slice(operations, element, call, z);
}

template <Extremum Kind>
void filter_any_type(const Decomposition& element, const KernelCall& call) {
  if (call.output.format.is_binary()) {
    filter(BitOperations<Kind>(), element, call);
    return;
  }
  visit_sample_type(call.output.format.type, [&]<class T>(T) HWY_ATTR {
    filter(SampleOperations<Kind, T>(), element, call);
  });
}

void filter_extremum(Extremum extremum, const Decomposition& element, const KernelCall& call) {
  if (extremum == Extremum::minimum) {
    filter_any_type<Extremum::minimum>(element, call);
  } else {
    filter_any_type<Extremum::maximum>(element, call);
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(filter_extremum);

void cpu::extremum_filter(Extremum extremum, const Decomposition& element, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(filter_extremum)(extremum, element, call);
}

}  // namespace tilewave::detail
#endif
