#pragma once

#include <vector>

#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail {

/// Of a symmetric kernel, from its centre outwards. All devices sum in this order.
using HalfKernel = std::vector<float>;

/// For a weighted mean of values of `T`, which cannot leave its range.
template <class T>
constexpr T rounded_mean(float mean) {
  if constexpr (std::is_floating_point_v<T>) {
    return mean;
  } else {
    constexpr int lift = std::is_signed_v<T> ? 32768 : 0;
    return static_cast<T>(static_cast<int>(mean + (lift + 0.5F)) - lift);
  }
}

namespace cpu {
/// Along the rows, then along the columns.
void convolve_twice(const HalfKernel& weights, const KernelCall& call);
}  // namespace cpu

namespace cuda {
void convolve_twice(const HalfKernel& weights, const CudaCall& call);
}

}  // namespace tilewave::detail
