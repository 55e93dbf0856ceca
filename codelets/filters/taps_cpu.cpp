#include "tilewave/codelets/filters/taps.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"

namespace tilewave::detail::cpu {
namespace {

/// So many samples stay in registers while all taps pass.
template <class T>
constexpr Index block_length = 128 / sizeof(T);

template <Fold Kind, Index Length, class T>
void fold_block(std::span<const PlacedTap> taps, const T* centre, T* result) {
  std::array<T, Length> values;
  for (Index x = 0; x < Length; ++x)
    values[x] = start_of_fold<Kind>(centre[taps[0].samples_away + x]);
  for (const PlacedTap tap : taps) {
    const T* samples = centre + tap.samples_away;
#pragma GCC unroll 4
    for (Index x = 0; x < Length; ++x) values[x] = folded<Kind>(values[x], samples[x], tap.weight);
  }
  std::copy(values.begin(), values.end(), result);
}

/// Finds each bit of the median in turn, by counting the samples below a guess. Unlike sorting,
/// that is the same work for every pixel.
template <class Count, Index Length, class T>
void select_block(std::span<const PlacedTap> taps, const T* centre, T* result, Key<T>* keys) {
  const Index count = std::ssize(taps);
  for (Index tap = 0; tap < count; ++tap) {
    const T* samples = centre + taps[tap].samples_away;
    for (Index x = 0; x < Length; ++x) keys[tap * Length + x] = key_of(samples[x]);
  }
  const auto rank = static_cast<Count>(count / 2);
  std::array<Key<T>, Length> known{};
  for (Key<T> bit = highest_bit<T>; bit != 0; bit >>= 1) {
    std::array<Count, Length> below{};
    for (Index tap = 0; tap < count; ++tap) {
#pragma GCC unroll 4
      for (Index x = 0; x < Length; ++x) {
        below[x] += keys[tap * Length + x] < static_cast<Key<T>>(known[x] | bit) ? 1 : 0;
      }
    }
    for (Index x = 0; x < Length; ++x) known[x] |= below[x] <= rank ? bit : 0;
  }
  for (Index x = 0; x < Length; ++x) result[x] = value_of<T>(known[x]);
}

template <Fold Kind, class T>
void fold_rows(std::span<const PlacedTap> taps, const KernelCall& call) {
  constexpr Index block = block_length<T>;
  const Index length = call.output.width() * call.output.format.channels;
  Key<T>* keys =
      call.scratch.array<Key<T>>(Kind == Fold::median ? block * std::ssize(taps) : 0).data();
  const auto work = [&]<Index Length>(const T* centre, T* result) {
    if constexpr (Kind != Fold::median) {
      fold_block<Kind, Length>(taps, centre, result);
    } else if (sizeof(T) == 1 && taps.size() > UINT8_MAX) {
      select_block<std::uint16_t, Length>(taps, centre, result, keys);
    } else {
      select_block<Key<T>, Length>(taps, centre, result, keys);
    }
  };
  vectorised([&] {
    for_each_row(call.output, [&](Index y, Index z) {
      const T* input = call.inputs[0].row<T>(y, z);
      T* output = call.output.row<T>(y, z);
      if (length < block) {
        for (Index x = 0; x < length; ++x) work.template operator()<1>(input + x, output + x);
        return;
      }
      for (Index next = 0; next < length; next += block) {
        const Index x = std::min(next, length - block);
        work.template operator()<block>(input + x, output + x);
      }
    });
  });
}

}  // namespace

void fold_taps(Fold fold, const Taps& taps, const KernelCall& call) {
  if (fold == Fold::median && median_by_network(taps, call)) return;
  const std::vector<PlacedTap> placed = place_taps(taps, call.inputs[0]);
  visit_fold(fold, call.output.format.type,
             [&]<Fold Kind, class T>() { fold_rows<Kind, T>(placed, call); });
}

}  // namespace tilewave::detail::cpu
