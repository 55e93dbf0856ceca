#pragma once

#include <vector>

#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail {

enum class Extremum { minimum, maximum };

/// Takes the extremum of a pixel and of those at plus and minus each step.
struct Pass {
  Point step;
  Point second_step;  ///< Zero, except in a cross.
};

/// Passes that add up to a structuring element, when they are applied one after the other.
struct Decomposition {
  Index radius = 0;
  std::vector<Pass> passes;
};

/// For the offsets with |dx|, |dy| <= radius and |dx| + |dy| <= diagonal. The number of passes
/// grows with the logarithm of the radius.
Decomposition decompose_octagon(Index radius, Index diagonal);

namespace cpu {
void extremum_filter(Extremum extremum, const Decomposition& element, const KernelCall& call);
}

namespace cuda {
void extremum_filter(Extremum extremum, const Decomposition& element, const CudaCall& call);
}

}  // namespace tilewave::detail
