#pragma once

#include <string>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

struct CudaDevice {
  int number = 0;       ///< As this process counts them.
  std::string address;  ///< On the PCI bus, as in "0000:3b:00.0".
  Index memory_bytes = 0;
  int sharers = 1;    ///< The ranks that work with it.
  std::string model;  ///< With the version of its driver.
};

struct CudaDevices {
  std::vector<CudaDevice> usable;
  std::string why_none;
  int visible = 0;  ///< Also those that are of no use.
};

// These exist only in a build with CUDA.

/// It needs no driver.
CudaDevices find_cuda_devices();

/// What other programs have left, or 0 if they hold the GPU to themselves. This makes a context on
/// it, and makes it the calling thread's.
Index free_memory_of(const CudaDevice& device);

/// Pinning memory makes a context on the thread's GPU, which else is the first and may be another
/// rank's.
void point_cpu_workers_at(const CudaDevice& device);

}  // namespace tilewave::detail
