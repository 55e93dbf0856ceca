#pragma once

#include <utility>

#include "tilewave/codelets/functors/pixels.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/graph/patterns/kernel.hpp"

/// Kernels that give each pixel the value of a functor.
namespace tilewave::detail {

/// How a functor gets an input: as a pixel, or as a `Neighbourhood`.
template <class Given>
struct Reader {
  using Value = Given;
  TILEWAVE_HOST_DEVICE static Value read(const ConstView& image, Point at) {
    return pixel_in<Value>(image.row<std::byte>(at.y, at.z), at.x);
  }
};

template <class Around>
struct Reader<Neighbourhood<Around>> {
  using Value = Around;
  TILEWAVE_HOST_DEVICE static Neighbourhood<Value> read(const ConstView& image, Point at) {
    return {image, at};
  }
};

/// A functor with its inputs: a function of the place alone.
template <class Functor, class Result, class... Given>
class BoundFunctor {
 public:
  using Value = Result;

  BoundFunctor(const Functor& functor, std::span<const ConstView> inputs) : functor_(functor) {
    std::copy(inputs.begin(), inputs.end(), inputs_.begin());
  }
  TILEWAVE_HOST_DEVICE Result operator()(Point at) const {
    return call(at, std::index_sequence_for<Given...>());
  }

 private:
  template <std::size_t... Places>
  TILEWAVE_HOST_DEVICE Result call(Point at, std::index_sequence<Places...> /*places*/) const {
    return functor_(Reader<Given>::read(inputs_[Places], at)...);
  }

  Functor functor_;
  std::array<ConstView, sizeof...(Given)> inputs_;
};

namespace cpu {

template <class Functor, class Result, class... Given>
void map_pixels(const Functor& functor, const KernelCall& call) {
  vectorised([&] {
    // Copies, which no store to a pixel can change.
    const BoundFunctor<Functor, Result, Given...> value_at(functor, call.inputs);
    const View output = call.output;
    for_each_row(output, [&](Index y, Index z) {
      if constexpr (std::is_same_v<Result, bool>) {
        test_row(output.row<Word>(y, z), output.width(), [&](Index x) {
          return value_at({x, y, z});
        });
      } else {
        auto* row = output.row<Result>(y, z);
        for (Index x = 0; x < output.width(); ++x) row[x] = value_at({x, y, z});
      }
    });
  });
}

}  // namespace cpu

namespace cuda {
/// In map.cuh.
template <class Functor, class Result, class... Given>
void map_pixels(const Functor& functor, const CudaCall& call);
}  // namespace cuda

}  // namespace tilewave::detail
