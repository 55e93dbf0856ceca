#pragma once

#include <functional>
#include <span>

#include "tilewave/core/processor.hpp"

namespace tilewave {

/// The values of an operation's `Statistic` inputs, in order.
using Statistics = std::span<const std::span<const double>>;

/// What a pixel kernel works on. Unless its pattern says otherwise, the inputs and the output
/// cover the same box: some part of the image, of any shape.
struct KernelCall {
  std::span<const ConstView> inputs;
  View output;
  Statistics statistics;
  Scratch& scratch;
  std::span<const std::byte> resource;  ///< The bytes of a stencil's resource.
};

/// The same for the function that launches CUDA kernels, on `gpu.stream()`. It runs on the host.
/// The pixels and the resource lie on the GPU; the statistics do not.
struct CudaCall {
  std::span<const ConstView> inputs;
  View output;
  Statistics statistics;
  Gpu& gpu;
  std::span<const std::byte> resource;
};

using PixelKernel = std::function<void(const KernelCall&)>;
using CudaKernel = std::function<void(const CudaCall&)>;

namespace detail {

/// Calls whichever of the two suits the processor.
template <class OnCpu, class OnCuda>
void run_kernel(const OnCpu& cpu, const OnCuda& cuda, const Processor& processor,
                std::span<const ConstView> inputs, const View& output, Statistics statistics = {},
                std::span<const std::byte> resource = {}) {
  const Processor::Scope scope(processor);
  if (processor.gpu != nullptr) {
    cuda({inputs, output, statistics, *processor.gpu, resource});
  } else {
    cpu({inputs, output, statistics, processor.scratch, resource});
  }
}

}  // namespace detail
}  // namespace tilewave
