#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/point/map_samples.cuh"

namespace tilewave::detail::cuda {
namespace {

template <class T>
struct InRange {
  explicit InRange(ValueRange range) : negated(range.negated) {
    if constexpr (std::is_integral_v<T>) {
      const double beyond = std::ldexp(1.0, 8 * sizeof(T));
      if (!(range.lowest <= range.highest)) range = {1, 0};
      range.lowest = std::ceil(std::clamp(range.lowest, -beyond, beyond));
      range.highest = std::floor(std::clamp(range.highest, -beyond, beyond));
    }
    lowest = static_cast<Wider<T>>(range.lowest);
    highest = static_cast<Wider<T>>(range.highest);
  }
  __device__ bool operator()(T a, T /*same*/) const {
    return (a >= lowest && a <= highest) != negated;
  }

  Wider<T> lowest;
  Wider<T> highest;
  bool negated;
};

template <class T>
struct Exceeds {
  __device__ bool operator()(T a, T b) const { return a > static_cast<Wider<T>>(factor) * b; }

  int factor;
};

}  // namespace

void in_range(const ValueRange& range, const CudaCall& call) {
  visit_sample_type(call.inputs[0].format.type,
                    [&]<class T>(T) { test_samples<T>(call, InRange<T>(range)); });
}

void exceeds(int factor, const CudaCall& call) {
  visit_sample_type(call.inputs[0].format.type,
                    [&]<class T>(T) { test_samples<T>(call, Exceeds<T>{factor}); });
}

void compare(Comparison comparison, const CudaCall& call) {
  visit_sample_type(call.inputs[0].format.type,
                    [&]<class T>(T) { test_samples<T>(call, comparison); });
}

void just_one(const CudaCall& call) {
  map_samples<Word>(call, [] __device__(Word a, Word b) { return a ^ b; });
}

void both(const CudaCall& call) {
  map_samples<Word>(call, [] __device__(Word a, Word b) { return a & b; });
}

void either(const CudaCall& call) {
  map_samples<Word>(call, [] __device__(Word a, Word b) { return a | b; });
}

void negate(const CudaCall& call) {
  map_samples<Word>(call, [] __device__(Word a, Word /*same*/) { return ~a; });
}

}  // namespace tilewave::detail::cuda
