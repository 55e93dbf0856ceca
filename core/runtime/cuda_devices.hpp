#pragma once

#include <string>
#include <vector>

#include "tilewave/core/geometry.hpp"

namespace tilewave::detail {

struct CudaDevice {
  int number = 0;       ///< As this process counts them.
  std::string address;  ///< On the PCI bus, as in "0000:3b:00.0".
  Index memory_bytes = 0;
};

struct CudaDevices {
  std::vector<CudaDevice> usable;
  std::string why_none;
};

/// Only in a build with CUDA. It needs no driver.
CudaDevices find_cuda_devices();

}  // namespace tilewave::detail
