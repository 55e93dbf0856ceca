#pragma once

#include "tilewave/graph/runtime.hpp"

namespace tilewave::detail {

/// Runs a short workflow of many kinds of kernel, and returns its results' bytes. `codelets/` sets
/// it, since the graph knows no operation.
extern std::string (*run_gpu_trial)(Runtime&, Devices);

/// Before the first run that may use this rank's GPUs: leaves them out, with a message, unless they
/// give the CPU's bytes. The verdict is kept for each model, driver and build.
void check_gpus(Runtime& runtime, Engine& engine);

}  // namespace tilewave::detail
