#pragma once

#include "tilewave/codelets/point/calculation.hpp"
#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail {

/// The values from `lowest` to `highest`, both included; or all others, and NaN.
struct ValueRange {
  double lowest;
  double highest;
  bool negated = false;
};

/// Holds if either chosen relation does; or else, if negated.
struct Comparison {
  template <class T>
  constexpr bool operator()(T a, T b) const {
    return ((above & (a > b)) | (equal & (a == b))) != negated;
  }

  bool above;
  bool equal;
  bool negated = false;
};

constexpr std::uint8_t grey_of(int red, int green, int blue) {
  return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}

namespace cpu {

void channel(Index index, const KernelCall& call);
void grey(const KernelCall& call);

void calculate(const Calculation& calculation, const KernelCall& call);

void convert(const KernelCall& call);
/// The table is one row in the output's type.
void look_up(const Raster& table, const KernelCall& call);
void choose(const KernelCall& call);
void join_channels(const KernelCall& call);

void in_range(const ValueRange& range, const KernelCall& call);
void exceeds(int factor, const KernelCall& call);
void compare(Comparison comparison, const KernelCall& call);
void both(const KernelCall& call);
void either(const KernelCall& call);
void just_one(const KernelCall& call);
void negate(const KernelCall& call);

}  // namespace cpu

namespace cuda {

void channel(Index index, const CudaCall& call);
void grey(const CudaCall& call);

void calculate(const Calculation& calculation, const CudaCall& call);

void convert(const CudaCall& call);
/// The table is one row in the output's type.
void look_up(const Raster& table, const CudaCall& call);
void choose(const CudaCall& call);
void join_channels(const CudaCall& call);

void in_range(const ValueRange& range, const CudaCall& call);
void exceeds(int factor, const CudaCall& call);
void compare(Comparison comparison, const CudaCall& call);
void both(const CudaCall& call);
void either(const CudaCall& call);
void just_one(const CudaCall& call);
void negate(const CudaCall& call);

}  // namespace cuda
}  // namespace tilewave::detail
