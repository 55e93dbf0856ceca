#pragma once

#include "tilewave/codelets/functors/map.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

/// A thread writes one pixel, or one byte of a binary row.
template <class Bound>
struct WritePixels {
  __device__ void operator()(Point at) const {
    if constexpr (std::is_same_v<typename Bound::Value, bool>) {
      unsigned bits = 0;
      for (Index bit = 0; bit < std::min<Index>(8, output.width() - 8 * at.x); ++bit) {
        bits |= value_at({8 * at.x + bit, at.y, at.z}) ? 1U << bit : 0;
      }
      output.row<std::uint8_t>(at.y, at.z)[at.x] = bits;
    } else {
      output.row<typename Bound::Value>(at.y, at.z)[at.x] = value_at(at);
    }
  }

  Bound value_at;
  View output;
};

template <class Functor, class Result, class... Given>
void map_pixels(const Functor& functor, const CudaCall& call) {
  Size items = call.output.box.size();
  if (std::is_same_v<Result, bool>) items.width = divide_up(items.width, 8);
  using Bound = BoundFunctor<Functor, Result, Given...>;
  for_each_item(call.gpu, items, WritePixels<Bound>{{functor, call.inputs}, call.output});
}

}  // namespace tilewave::detail::cuda
