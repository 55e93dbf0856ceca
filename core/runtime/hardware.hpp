#pragma once

#include "tilewave/core/cuda/cuda_devices.hpp"
#include "tilewave/core/runtime/mpi_ranks.hpp"
#include "tilewave/core/runtime/sharing.hpp"

namespace tilewave::detail {

/// One rank's share of its node.
struct Hardware {
  Index memory_bytes = 0;
  int cores = 0;
  /// The cores that it may run on and that have the same memory near as its share has.
  CoreSet neighbourhood;
  /// The first `own_gpus` are its share, each with its part of the free memory.
  CudaDevices gpus;
  int own_gpus = 0;
};

/// All ranks call this.
Hardware share_hardware(MpiRanks& ranks);

/// While it lasts, the threads that this one starts are confined to the cores.
class Confinement {
 public:
  explicit Confinement(const CoreSet& cores);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

 private:
  CoreSet before_;
};

}  // namespace tilewave::detail
