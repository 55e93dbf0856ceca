#pragma once

#include "tilewave/graph/kernel.hpp"

namespace tilewave::detail {

/// The values from `lowest` to `highest`, both included; or all others, and NaN.
struct ValueRange {
  double lowest;
  double highest;
  bool negated = false;
};

constexpr std::uint8_t grey_of(int red, int green, int blue) {
  return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}

namespace cpu {

void channel(Index index, const KernelCall& call);
void grey(const KernelCall& call);

void invert(const KernelCall& call);
void add(double value, const KernelCall& call);
void subtract(const KernelCall& call);
void minimum(const KernelCall& call);

void in_range(const ValueRange& range, const KernelCall& call);
void exceeds(int factor, const KernelCall& call);
void both(const KernelCall& call);
void either(const KernelCall& call);
void negate(const KernelCall& call);

}  // namespace cpu

namespace cuda {

void channel(Index index, const CudaCall& call);
void grey(const CudaCall& call);

void invert(const CudaCall& call);
void add(double value, const CudaCall& call);
void subtract(const CudaCall& call);
void minimum(const CudaCall& call);

void in_range(const ValueRange& range, const CudaCall& call);
void exceeds(int factor, const CudaCall& call);
void both(const CudaCall& call);
void either(const CudaCall& call);
void negate(const CudaCall& call);

}  // namespace cuda
}  // namespace tilewave::detail
