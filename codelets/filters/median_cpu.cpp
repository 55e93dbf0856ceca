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

/// Copies them one by one: GCC would move a whole array through memory.
template <size_t First, size_t Step, class V, size_t Count>
HWY_INLINE auto every(const array<V, Count>& all) {
  array<V, (Count + Step - 1 - First) / Step> taken;
#pragma GCC unroll 16
  for (size_t at = 0; at != taken.size(); ++at) taken[at] = all[First + Step * at];
  return taken;
}

/// Batcher's odd-even merge. The compiler drops the comparisons whose results go unused.
template <class V, size_t A, size_t B>
HWY_INLINE array<V, A + B> merged(const array<V, A>& a, const array<V, B>& b) {
  if constexpr (A == 0) {
    return every<0, 1>(b);
  } else if constexpr (B == 0) {
    return every<0, 1>(a);
  } else if constexpr (A + B == 2) {
    return {hn::Min(a[0], b[0]), hn::Max(a[0], b[0])};
  } else {
    const auto even = merged(every<0, 2>(a), every<0, 2>(b));
    const auto odd = merged(every<1, 2>(a), every<1, 2>(b));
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

Index row_length(const View& view) { return view.width() * view.format.channels; }

/// Holds each row of the input with the windows along it sorted, a vector of windows at a time.
template <size_t Side, class T>
class SquareFilter {
 public:
  explicit SquareFilter(const KernelCall& call)
      : input_(call.inputs[0]), output_(call.output), length_(row_length(call.output)) {
    for (T*& row : rows_) row = call.scratch.array<T>(round_up(length_, lanes) * side).data();
  }

  void filter_slice(Index z) {
    for (Index y = 0, next = -radius; y < output_.height(); y += 2) {
      y = std::min(y, output_.height() - 2);
      for (; next <= y + 1 + radius; ++next) sort_row(input_.row<T>(next, z));
      write_rows(output_.row<T>(y, z), output_.row<T>(y + 1, z));
    }
  }

 private:
  using Tag = hn::ScalableTag<T>;
  using Rows = array<T*, Side + 1>;
  static constexpr Index side = Side;
  static constexpr Index radius = side / 2;
  static constexpr Index lanes = hn::MaxLanes(Tag());

  HWY_NOINLINE void sort_row(const T* row) {
    std::rotate(rows_.begin(), rows_.begin() + 1, rows_.end());
    const Index channels = input_.format.channels;
    T* ranks = rows_.back();
    const Index ahead = 4 * input_.row_stride / Index{sizeof(T)};
    for (Index x = 0, last = length_ - lanes; x < last + lanes; x += lanes, ranks += side * lanes) {
      __builtin_prefetch(row + ahead + x);
      const auto sorted = sorted_from<Side>(row + std::min(x, last) - radius * channels, channels);
#pragma GCC unroll 16
      for (Index rank = 0; rank < side; ++rank)
        hn::StoreU(sorted[rank], Tag(), ranks + rank * lanes);
    }
  }

  template <size_t First, size_t Count>
  static HWY_INLINE auto merged_rows(const Rows& rows, Index x) {
    if constexpr (Count == 1) {
      array<hn::Vec<Tag>, Side> sorted;
#pragma GCC unroll 16
      for (Index rank = 0; rank < side; ++rank)
        sorted[rank] = hn::LoadU(Tag(), rows[First] + x * side + rank * lanes);
      return sorted;
    } else {
      return merged(merged_rows<First, Count / 2>(rows, x),
                    merged_rows<First + Count / 2, Count / 2>(rows, x));
    }
  }

  HWY_NOINLINE void write_rows(T* upper, T* lower) const {
    const Rows rows = rows_;
    for (Index x = 0, last = length_ - lanes; x < last + lanes; x += lanes) {
      __builtin_prefetch(lower + (lower - upper) + x, 1);
      __builtin_prefetch(lower + 2 * (lower - upper) + x, 1);
      const auto shared = merged_rows<1, Side - 1>(rows, x);
      hn::StoreU(middle_of(shared, merged_rows<0, 1>(rows, x)), Tag(), upper + std::min(x, last));
      hn::StoreU(middle_of(shared, merged_rows<Side, 1>(rows, x)), Tag(),
                 lower + std::min(x, last));
    }
  }

  ConstView input_;
  View output_;
  Index length_;
  Rows rows_;
};

template <class T>
bool filter_samples(Index radius, const KernelCall& call) {
  const auto lanes = static_cast<Index>(hn::Lanes(hn::ScalableTag<T>()));
  if (row_length(call.output) < lanes || call.output.height() < 2) return false;
  const auto filter_all = [&](auto filter) HWY_ATTR {
    for (Index z = 0; z < call.output.depth(); ++z) filter.filter_slice(z);
  };
  if (radius == 1) filter_all(SquareFilter<3, T>(call));
  if (radius == 2) filter_all(SquareFilter<5, T>(call));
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
