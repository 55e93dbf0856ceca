#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/point/map_samples.cuh"

namespace tilewave::detail::cuda {
namespace {

template <class T>
__device__ T narrow(Wider<T> value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    value = std::min<Wider<T>>(std::max<Wider<T>>(value, Limits::lowest()), Limits::max());
  }
  return static_cast<T>(value);
}

struct Invert {
  template <class T>
  __device__ T operator()(T a, T /*same*/) const {
    if constexpr (std::is_floating_point_v<T>) {
      return -a;
    } else {
      return ~a;
    }
  }
};

template <class T>
struct Add {
  explicit Add(double value) {
    if constexpr (std::is_integral_v<T>) {
      // Beyond the type's span, every amount has the same effect.
      const double span = std::ldexp(1.0, 8 * sizeof(T));
      value = std::clamp(std::floor(value + 0.5), -span, span);
    }
    amount = static_cast<Wider<T>>(value);
  }
  __device__ T operator()(T a, T /*same*/) const { return narrow<T>(a + amount); }

  Wider<T> amount;
};

struct Subtract {
  template <class T>
  __device__ T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return a - b;
    } else {
      return narrow<T>(Wider<T>{a} - b);
    }
  }
};

struct Minimum {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

template <class Function>
void map_any_type(const CudaCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) { map_samples<T>(call, Function()); });
}

}  // namespace

void invert(const CudaCall& call) { map_any_type<Invert>(call); }
void subtract(const CudaCall& call) { map_any_type<Subtract>(call); }
void minimum(const CudaCall& call) { map_any_type<Minimum>(call); }

void add(double value, const CudaCall& call) {
  visit_sample_type(call.output.format.type,
                    [&]<class T>(T) { map_samples<T>(call, Add<T>(value)); });
}

}  // namespace tilewave::detail::cuda
