#pragma once

#include "tilewave/codelets/functors/map.hpp"
#include "tilewave/codelets/functors/spread.hpp"
#include "tilewave/core/cuda/available.hpp"

/// Patterns from the library's own functors, whose CUDA kernels a `.cu` file instantiates.
namespace tilewave::detail {

template <class Result, class... Given, class Functor>
Pointwise pointwise(const Functor& functor) {
  return {format_of<Result>(), std::bind_front(cpu::map_pixels<Functor, Result, Given...>, functor),
          bind_cuda<cuda::map_pixels<Functor, Result, Given...>>(functor)};
}

template <class Result, class... Around, class Functor>
Stencil stencil(const Functor& functor, Point halo, const Border& border) {
  const Pointwise kernels = pointwise<Result, Neighbourhood<Around>...>(functor);
  return {kernels.format, halo, border, kernels.cpu, kernels.cuda};
}

template <class State, class Guide, class Rule>
Wavefront wavefront(const Rule& rule, Connectivity connectivity) {
  Wavefront pattern = spreading<Rule, State, Guide>(rule, connectivity);
  if constexpr (built_with_cuda)
    cuda::add_spreading<Rule, State, Guide>(rule, connectivity, pattern);
  return pattern;
}

}  // namespace tilewave::detail
