#include <functional>

#include "tilewave/codelets/functors/pixels.hpp"
#include "tilewave/codelets/point/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/point/masks_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
template <class T>
using Samples = hn::CappedTag<T, word_bits>;
using Bytes = Samples<std::uint8_t>;

/// Fills whole words with the bits of `test(a, b)`. Returns the first pixel that is left.
template <class T, class Test>
HWY_INLINE Index test_words(const T* a, const T* b, Index width, Word* result, Test test) {
  const Samples<T> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  Index x = 0;
  for (; x + word_bits <= width; x += word_bits) {
    Word word = 0;
    for (Index lane = 0; lane < word_bits; lane += lanes) {
      Word bits = 0;
      hn::StoreMaskBits(tag, test(hn::LoadU(tag, a + x + lane), hn::LoadU(tag, b + x + lane)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      word |= bits << lane;
    }
    result[x / word_bits] = word;
  }
  return x;
}

/// Applies `on_vectors(a, b)` where it can, if there is one, and else `on_samples(a, b)`. With one
/// input, `b` is `a`.
template <class T, class OnVectors, class OnSamples>
HWY_INLINE void test_rows(const KernelCall& call, OnVectors on_vectors, OnSamples on_samples) {
  const Index width = call.output.width();
  for_each_row(call.output, [&](Index y, Index z) HWY_ATTR {
    const T* a = call.inputs.front().row<T>(y, z);
    const T* b = call.inputs.back().row<T>(y, z);
    Word* result = call.output.row<Word>(y, z);
    Index x = 0;
    if constexpr (!std::is_null_pointer_v<OnVectors>)
      x = test_words(a, b, width, result, on_vectors);
    test_row(result + x / word_bits, width - x,
             [=](Index at) { return on_samples(a[x + at], b[x + at]); });
  });
}

template <class OnBytes, class OnSamples>
HWY_INLINE void test_pixels(const KernelCall& call, OnBytes on_bytes, OnSamples on_samples) {
  visit_sample_type(call.inputs[0].format.type, [&]<class T>(T) HWY_ATTR {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      test_rows<T>(call, on_bytes, on_samples);
    } else {
      test_rows<T>(call, nullptr, on_samples);
    }
  });
}

/// The values of `T` that lie in a range. None is the same as all, negated.
template <class T>
struct IntegerRange {
  explicit IntegerRange(const ValueRange& range) : negated(!range.negated) {
    const double lowest = std::ceil(std::max<double>(range.lowest, first));
    const double highest = std::floor(std::min<double>(range.highest, last));
    if (!(lowest <= highest)) return;
    first = static_cast<T>(lowest);
    last = static_cast<T>(highest);
    negated = range.negated;
  }

  T first = std::numeric_limits<T>::lowest();
  T last = std::numeric_limits<T>::max();
  bool negated;
};

template <class T>
HWY_INLINE void test_integers(IntegerRange<T> range, const KernelCall& call) {
  test_rows<T>(
      call,
      [range](auto a, auto) HWY_ATTR {
        const Samples<T> tag;
        const auto clamped =
            hn::Min(hn::Max(a, hn::Set(tag, range.first)), hn::Set(tag, range.last));
        return range.negated ? hn::Not(hn::Eq(a, clamped)) : hn::Eq(a, clamped);
      },
      [range](T a, T) { return (a >= range.first && a <= range.last) != range.negated; });
}

HWY_FLATTEN void test_range(const ValueRange& range, const KernelCall& call) {
  visit_sample_type(call.inputs[0].format.type, [&]<class T>(T) HWY_ATTR {
    if constexpr (std::is_integral_v<T>) {
      test_integers(IntegerRange<T>(range), call);
    } else {
      test_rows<T>(call, nullptr, [range](T a, T) {
        return ((a >= range.lowest) & (a <= range.highest)) != static_cast<int>(range.negated);
      });
    }
  });
}

HWY_FLATTEN void test_multiple(int factor, const KernelCall& call) {
  test_pixels(
      call,
      [factor](auto a, auto b) HWY_ATTR {
        for (int taken = 0; taken < factor; ++taken) a = hn::SaturatedSub(a, b);
        return hn::Ne(a, hn::Zero(Bytes()));
      },
      [factor](double a, double b) { return a > factor * b; });
}

HWY_FLATTEN void test_relation(Comparison comparison, const KernelCall& call) {
  const auto everywhere = [](bool is_set)
                              HWY_ATTR { return hn::FirstN(Bytes(), is_set ? word_bits : 0); };
  test_pixels(
      call,
      [&](auto a, auto b) HWY_ATTR {
        return hn::Xor(hn::Or(hn::And(hn::Ne(hn::Min(a, b), a), everywhere(comparison.above)),
                              hn::And(hn::Eq(a, b), everywhere(comparison.equal))),
                       everywhere(comparison.negated));
      },
      comparison);
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {
namespace {

template <class Combine>
void combine_words(const KernelCall& call, Combine combine) {
  const Index words = divide_up(call.output.width(), word_bits);
  for_each_row(call.output, [&](Index y, Index z) {
    const Word* a = call.inputs.front().row<Word>(y, z);
    std::transform(a, a + words, call.inputs.back().row<Word>(y, z), call.output.row<Word>(y, z),
                   combine);
  });
}

}  // namespace

HWY_EXPORT(test_range);
HWY_EXPORT(test_multiple);
HWY_EXPORT(test_relation);

void cpu::in_range(const ValueRange& range, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(test_range)(range, call);
}

void cpu::exceeds(int factor, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(test_multiple)(factor, call);
}

void cpu::compare(Comparison comparison, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(test_relation)(comparison, call);
}

void cpu::just_one(const KernelCall& call) { combine_words(call, std::bit_xor<>()); }
void cpu::both(const KernelCall& call) { combine_words(call, std::bit_and<>()); }
void cpu::either(const KernelCall& call) { combine_words(call, std::bit_or<>()); }
void cpu::negate(const KernelCall& call) {
  combine_words(call, [](Word word, Word /*same*/) { return ~word; });
}

}  // namespace tilewave::detail
#endif
