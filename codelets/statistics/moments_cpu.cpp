#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/statistics/kernels.hpp"
#include "tilewave/codelets/statistics/sums.hpp"

namespace tilewave::detail::cpu {
namespace {

template <class T>
void find_extremes_of(const ConstView& samples, std::span<double> keys) {
  vectorised([&] {
    Key<T> lowest = std::numeric_limits<Key<T>>::max();
    Key<T> highest = 0;
    for_each_row(samples, [&](Index y, Index z) {
      for (const T value : std::span(samples.row<T>(y, z), samples.width())) {
        lowest = std::min(lowest, key_of(value));
        highest = std::max(highest, is_number(value) ? key_of(value) : Key<T>{0});
      }
    });
    keys[0] = std::min<double>(keys[0], lowest);
    keys[1] = std::min<double>(keys[1], no_key - highest);
  });
}

template <class T>
void add_up_all(const ConstView& samples, std::span<double> sums) {
  constexpr int lanes = 32;
  const auto add = [sums](int place, double number) { sums[place] += number; };
  const Index whole = samples.width() / lanes * lanes;
  vectorised([&] {
    for_each_row(samples, [&](Index y, Index z) {
      const T* row = samples.row<T>(y, z);
      for (Index x = 0; x < whole; x += Sums::longest_chunk) {
        add_chunk<lanes>(row + x, std::min(Sums::longest_chunk, whole - x), 1, add);
      }
      add_chunk<1>(row + whole, samples.width() - whole, 1, add);
    });
  });
}

}  // namespace

void find_extremes(const ConstView& pixels, Statistics /*none*/, std::span<double> keys) {
  visit_sample_type(pixels.format.type,
                    [&]<class T>(T) { find_extremes_of<T>(as_samples(pixels), keys); });
}

void add_up(const ConstView& pixels, Statistics /*none*/, std::span<double> sums) {
  visit_sample_type(pixels.format.type,
                    [&]<class T>(T) { add_up_all<T>(as_samples(pixels), sums); });
}

}  // namespace tilewave::detail::cpu
