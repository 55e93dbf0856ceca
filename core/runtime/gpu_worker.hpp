#pragma once

#include <memory>

#include "tilewave/core/gpu.hpp"

namespace tilewave::detail {

/// The stream and the scratch memory of one of StarPU's CUDA workers. It must end before StarPU.
class GpuWorker : public Gpu {
 public:
  virtual ~GpuWorker() = default;

  /// These time a task by the GPU's own clock. Several tasks can be under way.
  virtual int start_timer() = 0;
  virtual void stop_timer(int timer) = 0;
  /// Once the stream has passed the stop. It frees the timer.
  virtual double read_seconds(int timer) = 0;
};

/// On the worker's own thread, and only in a build with CUDA.
std::unique_ptr<GpuWorker> make_cuda_worker();

}  // namespace tilewave::detail
