#pragma once

#include "tilewave/codelets/functors/map.hpp"
#include "tilewave/codelets/functors/spread.hpp"
#include "tilewave/graph/operation.hpp"

#ifdef __CUDACC__
#include "tilewave/codelets/functors/map.cuh"
#include "tilewave/codelets/functors/spread.cuh"
#define TILEWAVE_OWN_OPERATIONS for_both_devices
#else
#define TILEWAVE_OWN_OPERATIONS for_the_cpu
#endif

/// Operations from one functor. They run on the CPU; if nvcc compiles them, on GPUs too, for which
/// the functor is plain data and its `operator()` is `TILEWAVE_HOST_DEVICE`.
///
/// A pixel's type is `bool`, `std::uint8_t`, `std::uint16_t`, `std::int16_t`, `std::int32_t`,
/// `float`, or a `std::array` of such numbers. A functor is called for any pixel, in any order, on
/// several threads. Its name appears in reports and errors, and keys its performance model.
namespace tilewave {
namespace detail {

/// An unlisted operation that takes images of just these formats.
Declaration declare_own(const std::string& name, const std::vector<PixelFormat>& inputs,
                        const Pattern& pattern);

}  // namespace detail

// The name keeps apart what the two compilers make of one functor.
inline namespace TILEWAVE_OWN_OPERATIONS {

/// `functor(pixel of each input)` gives the result's pixel.
template <class Result, class... Inputs, class Functor>
Operation point_operation(const std::string& name, const Functor& functor) {
  using namespace detail;
  Pointwise pattern{format_of<Result>(),
                    std::bind_front(cpu::map_pixels<Functor, Result, Inputs...>, functor)};
#ifdef __CUDACC__
  pattern.cuda = std::bind_front(detail::cuda::map_pixels<Functor, Result, Inputs...>, functor);
#endif
  return Operation(declare_own(name, {format_of<Inputs>()...}, pattern));
}

/// `functor(Neighbourhood of each input)` gives the result's pixel. It must look no further than
/// `halo` along each axis.
template <class Result, class... Inputs, class Functor>
Operation stencil_operation(const std::string& name, Point halo, const Functor& functor,
                            const Border& border = {}) {
  using namespace detail;
  Stencil pattern{
      format_of<Result>(), halo, border,
      std::bind_front(cpu::map_pixels<Functor, Result, Neighbourhood<Inputs>...>, functor)};
#ifdef __CUDACC__
  pattern.cuda =
      std::bind_front(detail::cuda::map_pixels<Functor, Result, Neighbourhood<Inputs>...>, functor);
#endif
  return Operation(declare_own(name, {format_of<Inputs>()...}, pattern));
}

/// Takes the state's start and a guide. `functor(own state, neighbour's state, own guide)` gives a
/// pixel's new state, and is applied until nothing changes; a fourth parameter gets the `Point`
/// from the pixel to the neighbour. States must only ever move one way, to an end, and a better
/// neighbour must never give a worse result. Then the order, and so the tiles, do not matter.
/// With a static `goes_first(a, b)`, the CPU spreads such states first, which can save much work.
template <class State, class Guide, class Functor>
Operation wavefront_operation(const std::string& name, Connectivity connectivity,
                              const Functor& functor) {
  static_assert(!std::is_same_v<State, bool>, "a state cannot be binary; take std::uint8_t");
  using namespace detail;
  Wavefront pattern = spreading<Functor, State, Guide>(functor, connectivity);
#ifdef __CUDACC__
  detail::cuda::add_spreading<Functor, State, Guide>(functor, connectivity, pattern);
#endif
  return Operation(declare_own(name, {format_of<State>(), format_of<Guide>()}, pattern));
}

}  // namespace TILEWAVE_OWN_OPERATIONS
}  // namespace tilewave

#undef TILEWAVE_OWN_OPERATIONS
