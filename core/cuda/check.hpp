#pragma once

#include <cuda_runtime_api.h>

#include "tilewave/core/error.hpp"

namespace tilewave::detail::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw Error(std::string("the GPU failed to ") + action + " (" + cudaGetErrorString(status) +
              "); STARPU_NCUDA=0 runs without it");
}

}  // namespace tilewave::detail::cuda
