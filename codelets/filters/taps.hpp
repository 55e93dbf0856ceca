#pragma once

#include <vector>

#include "tilewave/codelets/ordering.hpp"
#include "tilewave/core/array.hpp"
#include "tilewave/graph/patterns.hpp"

/// Filters of any shape, which visit their pixels one by one.
namespace tilewave::detail {

struct Tap {
  Point offset;
  float weight;
};

/// In the order in which every device visits them.
using Taps = std::vector<Tap>;

/// Those of its entries that are not 0. The centre is at half its size, rounded down.
Taps taps_of(const Array& kernel);
Taps mirrored(Taps taps);

/// A sum takes `float32`, and the others any numeric type.
enum class Fold { sum, minimum, maximum, median };

Stencil fold_taps(Fold fold, const Taps& taps, PixelFormat format, const Border& border);

/// A tap within one view.
struct PlacedTap {
  Index samples_away;
  float weight;
};

std::vector<PlacedTap> place_taps(const Taps& taps, const ConstView& view);

template <Fold Kind, class T>
TILEWAVE_HOST_DEVICE T start_of_fold(T first) {
  return Kind == Fold::sum ? T{} : first;
}

template <Fold Kind, class T>
TILEWAVE_HOST_DEVICE T folded(T so_far, T sample, float weight) {
  if constexpr (Kind == Fold::sum) {
    return so_far + sample * weight;
  } else {
    return (Kind == Fold::minimum ? sample < so_far : sample > so_far) ? sample : so_far;
  }
}

/// Calls `visit.operator()<Kind, T>()`.
template <class Visit>
void visit_fold(Fold fold, SampleType type, Visit visit) {
  if (fold == Fold::sum) return visit.template operator()<Fold::sum, float>();
  visit_sample_type(type, [&]<class T>(T) {
    if (fold == Fold::minimum) visit.template operator()<Fold::minimum, T>();
    if (fold == Fold::maximum) visit.template operator()<Fold::maximum, T>();
    if (fold == Fold::median) visit.template operator()<Fold::median, T>();
  });
}

namespace cpu {
void fold_taps(Fold fold, const Taps& taps, const KernelCall& call);
/// For squares of 3 and 5 on unsigned samples. Else it does nothing, and returns false.
bool median_by_network(const Taps& taps, const KernelCall& call);
}  // namespace cpu

namespace cuda {
void fold_taps(Fold fold, const Taps& taps, const CudaCall& call);
}

}  // namespace tilewave::detail
