#pragma once

#include "tilewave/graph/kernel.hpp"

namespace tilewave::detail {

/// The values from `lowest` to `highest`, both included; or all others, and NaN.
struct ValueRange {
  double lowest;
  double highest;
  bool negated = false;
};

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
}  // namespace tilewave::detail
