#include "tilewave/codelets/filters/taps.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

template <Fold Kind, class T>
struct FoldSample {
  __device__ void operator()(Point at) const {
    output.row<T>(at.y, at.z)[at.x] = around(input.row<T>(at.y, at.z) + at.x);
  }

  __device__ T around(const T* centre) const {
    if constexpr (Kind == Fold::median) {
      Key<T> known = 0;
      for (Key<T> bit = highest_bit<T>; bit != 0; bit >>= 1) {
        int below = 0;
        for (int tap = 0; tap < count; ++tap) {
          below +=
              key_of(centre[taps[tap].samples_away]) < static_cast<Key<T>>(known | bit) ? 1 : 0;
        }
        if (below <= count / 2) known |= bit;
      }
      return value_of<T>(known);
    } else {
      T value = start_of_fold<Kind>(centre[taps[0].samples_away]);
      for (int tap = 0; tap < count; ++tap) {
        value = folded<Kind>(value, centre[taps[tap].samples_away], taps[tap].weight);
      }
      return value;
    }
  }

  ConstView input;
  View output;
  const PlacedTap* taps;
  int count;
};

}  // namespace

void fold_taps(Fold fold, const Taps& taps, const CudaCall& call) {
  const PlacedTap* placed = call.gpu.upload<PlacedTap>(place_taps(taps, call.inputs[0])).data();
  Size samples = call.output.box.size();
  samples.width *= call.output.format.channels;
  visit_fold(fold, call.output.format.type, [&]<Fold Kind, class T>() {
    for_each_item(
        call.gpu, samples,
        FoldSample<Kind, T>{call.inputs[0], call.output, placed, static_cast<int>(taps.size())});
  });
}

}  // namespace tilewave::detail::cuda
