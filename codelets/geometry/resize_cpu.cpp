// The weights are whole numbers, and the sums are doubles in a fixed order. So 8-bit and 16-bit
// images are averaged exactly, and no result depends on the tiles.

#include "tilewave/codelets/geometry/kernels.hpp"
#include "tilewave/core/bits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/geometry/resize_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void add_weighted_bytes(const std::uint8_t* row, Index count, double weight, double* sums) {
  Index x = 0;
#if HWY_HAVE_FLOAT64
  const hn::ScalableTag<double> wide;
  const hn::Rebind<std::int32_t, decltype(wide)> whole;
  const hn::Rebind<std::uint8_t, decltype(wide)> bytes;
  const auto lanes = static_cast<Index>(hn::Lanes(wide));
  for (; x + lanes <= count; x += lanes) {
    const auto values = hn::PromoteTo(wide, hn::PromoteTo(whole, hn::LoadU(bytes, row + x)));
    hn::StoreU(hn::MulAdd(values, hn::Set(wide, weight), hn::LoadU(wide, sums + x)), wide,
               sums + x);
  }
#endif
  for (; x < count; ++x) sums[x] += weight * row[x];
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(add_weighted_bytes);

namespace {

/// The old pixels under a new one, counted from the input's corner. Those between the two ends
/// are covered whole.
struct Span {
  Index first;
  Index last;
  double first_weight;
  double last_weight;  ///< 0 if the last is the first.
};

std::span<const Span> spans_of(const AreaAxis& axis, const KernelCall& call) {
  const auto spans = call.scratch.array<Span>(call.output.width());
  const Index left = call.inputs[0].box.begin.x;
  Index x = call.output.box.begin.x;
  for (Span& span : spans) {
    const Index first = axis.first(x);
    const Index last = axis.end(x) - 1;
    span = {first - left, last - left, static_cast<double>(axis.overlap(x, first)),
            last > first ? static_cast<double>(axis.overlap(x, last)) : 0};
    ++x;
  }
  return spans;
}

/// For each new row: clears `sums`, calls `add(y, z, weight)` for the old rows, then `store(y, z)`.
template <class Add, class Store>
void sum_rows(const AreaAxis& axis, const KernelCall& call, std::span<double> sums, Add add,
              Store store) {
  for_each_row(call.output, [&](Index y, Index z) {
    std::fill(sums.begin(), sums.end(), 0);
    const Index row = call.output.box.begin.y + y;
    for (Index old = axis.first(row); old < axis.end(row); ++old) {
      add(old - call.inputs[0].box.begin.y, z, static_cast<double>(axis.overlap(row, old)));
    }
    store(y, z);
  });
}

template <class T>
void resize_samples(const AreaScaling& scaling, const KernelCall& call) {
  const ConstView& input = call.inputs[0];
  const Index channels = input.format.channels;
  const auto spans = spans_of(scaling.x, call);
  const auto sums = call.scratch.array<double>(input.width() * channels);
  const auto whole = static_cast<double>(scaling.x.old_length);
  const double area = scaling.area_of_new_pixel();
  const auto add = [&](Index y, Index z, double weight) {
    const T* row = input.row<T>(y, z);
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      HWY_DYNAMIC_DISPATCH(add_weighted_bytes)(row, std::ssize(sums), weight, sums.data());
    } else {
      for (Index x = 0; x < std::ssize(sums); ++x) sums[x] += weight * row[x];
    }
  };
  sum_rows(scaling.y, call, sums, add, [&](Index y, Index z) {
    T* result = call.output.row<T>(y, z);
    for (const Span span : spans) {
      for (const double* column = sums.data(); column < sums.data() + channels; ++column) {
        double sum = span.first_weight * column[span.first * channels];
        for (Index x = span.first + 1; x < span.last; ++x) sum += whole * column[x * channels];
        if (span.last > span.first) sum += span.last_weight * column[span.last * channels];
        *result++ = rounded_mean<T>(sum / area);
      }
    }
  });
}

void resize_bits(const AreaScaling& scaling, const KernelCall& call) {
  const auto spans = spans_of(scaling.x, call);
  const auto sums = call.scratch.array<double>(call.output.width());
  const auto add = [&](Index y, Index z, double weight) {
    const Word* row = call.inputs[0].row<Word>(y, z);
    for (std::size_t x = 0; x < sums.size(); ++x) {
      const Span& span = spans[x];
      if (!bits::any(row, span.first, span.last + 1)) continue;
      const Index between = bits::count(row, span.first + 1, span.last) * scaling.x.old_length;
      sums[x] += weight * ((bits::test(row, span.first) ? span.first_weight : 0) +
                           (bits::test(row, span.last) ? span.last_weight : 0) +
                           static_cast<double>(between));
    }
  };
  sum_rows(scaling.y, call, sums, add, [&](Index y, Index z) {
    std::transform(sums.begin(), sums.end(), call.output.row<std::uint8_t>(y, z), [&](double sum) {
      return rounded_mean<std::uint8_t>(255 * sum / scaling.area_of_new_pixel());
    });
  });
}

}  // namespace

void cpu::resize_by_area(const AreaScaling& scaling, const KernelCall& call) {
  if (call.inputs[0].format.is_binary()) {
    resize_bits(scaling, call);
  } else {
    visit_sample_type(call.output.format.type,
                      [&]<class T>(T) { resize_samples<T>(scaling, call); });
  }
}

}  // namespace tilewave::detail
#endif
