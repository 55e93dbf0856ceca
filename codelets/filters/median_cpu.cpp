// Merging networks for small squares, after Adams (2021). Each row of a window is sorted once, and
// two windows, one above the other, share the merge of all rows but one.

#include <array>

#include "tilewave/codelets/filters/taps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/filters/median_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using std::array;
using std::size_t;

/// Those from `First` on, at every other place.
template <size_t First, class V, size_t Count>
HWY_INLINE auto alternate(const array<V, Count>& all) {
  array<V, (Count + 1 - First) / 2> taken;
#pragma GCC unroll 16
  for (size_t at = 0; at != taken.size(); ++at) taken[at] = all[First + 2 * at];
  return taken;
}

/// Batcher's odd-even merge. The compiler drops the comparisons whose results go unused.
template <class V, size_t A, size_t B>
HWY_INLINE array<V, A + B> merged(const array<V, A>& a, const array<V, B>& b) {
  if constexpr (A == 0) {
    return b;
  } else if constexpr (B == 0) {
    return a;
  } else if constexpr (A + B == 2) {
    return {hn::Min(a[0], b[0]), hn::Max(a[0], b[0])};
  } else {
    const auto even = merged(alternate<0>(a), alternate<0>(b));
    const auto odd = merged(alternate<1>(a), alternate<1>(b));
    array<V, A + B> all;
    all.front() = even.front();
    all.back() = even.size() == odd.size() ? odd.back() : even.back();
#pragma GCC unroll 16
    for (size_t at = 1; 2 * at < A + B; ++at) {
      all[2 * at - 1] = hn::Min(odd[at - 1], even[at]);
      all[2 * at] = hn::Max(odd[at - 1], even[at]);
    }
    return all;
  }
}

template <size_t Count, class T>
HWY_INLINE auto sorted_from(const T* first, Index step) {
  if constexpr (Count == 1) {
    return array{hn::LoadU(hn::ScalableTag<T>(), first)};
  } else {
    return merged(sorted_from<Count / 2>(first, step),
                  sorted_from<Count - Count / 2>(first + Index{Count / 2} * step, step));
  }
}

template <class V, size_t Many, size_t Few>
HWY_INLINE V middle_of(const array<V, Many>& many, const array<V, Few>& few) {
  constexpr size_t rank = (Many + Few) / 2;
  V middle = many[rank];
#pragma GCC unroll 16
  for (size_t at = 0; at < Few; ++at)
    middle = hn::Min(middle, hn::Max(few[at], many[rank - 1 - at]));
  return middle;
}

/// Goes down one vector of columns, through an even number of rows.
template <Index Radius, class T>
HWY_NOINLINE void filter_column(const KernelCall& call, Point top, Index rows) {
  const hn::ScalableTag<T> tag;
  const ConstView input = call.inputs[0];
  const View output = call.output;
  const Index channels = input.format.channels;
  const auto row = [&](Index y) HWY_ATTR {
    return sorted_from<2 * Radius + 1>(input.row<T>(y, top.z) + top.x - Radius * channels,
                                       channels);
  };
  auto above = row(top.y - Radius);
  auto next = row(top.y + Radius - 1);
  auto middle = row(top.y);
  auto earlier_pair = merged(row(top.y - 1), middle);
  for (Index y = top.y; y < top.y + rows; y += 2) {
    const auto last = row(y + Radius);
    const auto pair = merged(next, last);
    next = row(y + Radius + 1);
    const auto store = [&](const auto& shared) HWY_ATTR {
      hn::StoreU(middle_of(shared, above), tag, output.row<T>(y, top.z) + top.x);
      hn::StoreU(middle_of(shared, next), tag, output.row<T>(y + 1, top.z) + top.x);
    };
    if constexpr (Radius == 1) {
      store(pair);
      above = last;
    } else {
      store(merged(earlier_pair, pair));
      earlier_pair = pair;
      above = middle;
      middle = last;
    }
  }
}

template <class T>
bool filter_samples(Index radius, const KernelCall& call) {
  constexpr Index strip = 32;
  const auto lanes = static_cast<Index>(hn::Lanes(hn::ScalableTag<T>()));
  const Index length = call.output.width() * call.output.format.channels;
  const Index height = call.output.height();
  if (length < lanes || height < 2) return false;
  const auto filter = radius == 1 ? filter_column<1, T> : filter_column<2, T>;
  for (Index z = 0; z < call.output.depth(); ++z) {
    for (Index y = 0, rows = 0; y < height; y += rows) {
      y = std::min(y, height - 2);
      rows = std::min(strip, (height - y) / 2 * 2);
      for (Index x = 0; x < length; x += lanes)
        filter(call, {std::min(x, length - lanes), y, z}, rows);
    }
  }
  return true;
}

bool filter_small_square(Index radius, const KernelCall& call) {
  const SampleType type = call.output.format.type;
  if (type == SampleType::uint8) return filter_samples<std::uint8_t>(radius, call);
  return type == SampleType::uint16 && filter_samples<std::uint16_t>(radius, call);
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(filter_small_square);

bool cpu::median_by_network(const Taps& taps, const KernelCall& call) {
  const Index radius = taps.size() == 9 ? 1 : 2;
  const Box square = Box::at({}, {1, 1}).grown({radius, radius});
  const auto is_inside = [&](const Tap& tap) { return square.holds(tap.offset); };
  return std::ssize(taps) == square.size().pixels() &&
         std::all_of(taps.begin(), taps.end(), is_inside) &&
         HWY_DYNAMIC_DISPATCH(filter_small_square)(radius, call);
}

}  // namespace tilewave::detail
#endif
