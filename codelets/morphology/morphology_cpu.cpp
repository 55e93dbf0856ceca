// A strip of rows, with its halo, is copied into one flat array. An offset in the image is then a
// distance in the array, and a pass is a single long loop. What wraps around a row's end spoils
// only the halo.

#include "tilewave/codelets/morphology/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/morphology/morphology_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Room after the arrays, so that the last vector of a pass needs no special case.
constexpr Index slack = 512;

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

template <class Operations, class T>
HWY_NOINLINE void run_pass(Operations operations, const T* from, T* to, Index count, Index step,
                           Index second_step) {
  const auto lanes = static_cast<Index>(hn::Lanes(operations.tag));
  for (Index at = 0; at < count; at += lanes) {
    const auto pair = [&](Index offset) HWY_ATTR {
      return operations.pick(operations.load(from + at, -offset),
                             operations.load(from + at, offset));
    };
    auto result = operations.pick(hn::LoadU(operations.tag, from + at), pair(step));
    if (second_step != 0) result = operations.pick(result, pair(second_step));
    hn::StoreU(result, operations.tag, to + at);
  }
}

template <class Operations>
void filter(Operations operations, const Decomposition& element, const KernelCall& call) {
  using T = typename Operations::Element;
  constexpr Index unit = Operations::per_element;
  const View& output = call.output;
  const Index radius = element.radius;
  const Index channels = output.format.channels;
  const Index left = divide_up(radius * channels, unit);
  const Index stride = left + divide_up((output.width() + radius) * channels, unit);
  const Index strip_rows = std::min(output.height(), std::max<Index>(64, 8 * radius));
  // Passes reach into the rows above and below as well, by up to the halo.
  const Index room = (strip_rows + 2 * radius) * stride + 2 * left + slack;
  T* from = call.scratch.array<T>(room).data() + left + 1;
  T* to = call.scratch.array<T>(room).data() + left + 1;
  const auto distance = [&](Point step) { return step.y * stride * unit + step.x * channels; };

  for (Index z = 0; z < output.depth(); ++z) {
    for (Index top = 0; top < output.height(); top += strip_rows) {
      const Index rows = std::min(strip_rows, output.height() - top);
      for (Index y = 0; y < rows + 2 * radius; ++y) {
        std::copy_n(call.inputs[0].row<T>(top + y - radius, z) - left, stride, from + y * stride);
      }
      Index spent = 0;
      for (const Pass& pass : element.passes) {
        spent += pass.step.y + pass.second_step.y;
        run_pass(operations, from + spent * stride, to + spent * stride,
                 (rows + 2 * (radius - spent)) * stride, distance(pass.step),
                 distance(pass.second_step));
        std::swap(from, to);
      }
      for (Index y = 0; y < rows; ++y) {
        std::copy_n(from + (y + radius) * stride + left, divide_up(output.width() * channels, unit),
                    output.row<T>(top + y, z));
      }
    }
  }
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
