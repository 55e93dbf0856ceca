// Usage: tilewave_policies none|seeded|calibrated. Prints the seconds of two operations on a core
// and an emulated accelerator, which is fast at one and slow at the other. The tasks only sleep.

#define CL_TARGET_OPENCL_VERSION 120
#include <fmt/core.h>
#include <starpu.h>

#include <thread>
#include <tilewave/tilewave.hpp>

#include "tilewave/core/runtime/codelet.hpp"

namespace {

using namespace tilewave;

constexpr Index tile = 16;
constexpr double milliseconds_on_a_core = 8;

Declaration taking(const std::string& name, double speed_of_accelerator) {
  const auto kernel = [=](const KernelCall& call) {
    const bool is_core = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CPU_WORKER;
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(
        milliseconds_on_a_core / (is_core ? 1 : speed_of_accelerator)));
    copy_pixels(call.inputs[0], call.output);
  };
  return {.name = name,
          .inputs = {{"image"}},
          .cost = 1e6 * milliseconds_on_a_core / (tile * tile),
          .build = [kernel](const Call& call) {
            return call.emit(Pointwise{grey_format, kernel, [](const CudaCall&) {}});
          }};
}

void (*give_to_opencl)(starpu_codelet&) = nullptr;

}  // namespace

int main(int argc, char** argv) try {
  const std::string models = argc == 2 ? argv[1] : "";
  if (models == "none") {
    give_to_opencl = detail::amend_accelerated_codelet;
    detail::amend_accelerated_codelet = [](starpu_codelet& codelet) {
      give_to_opencl(codelet);
      codelet.model = nullptr;
    };
  }
  Runtime runtime;
  runtime.reset_models();
  const Operation suited(taking("suited", 8));
  const Operation unsuited(taking("unsuited", 0.25));
  Workflow flow;
  for (const Operation* operation : {&suited, &unsuited})
    flow.collect(
        (*operation)(flow.read(memory_source(Raster({20 * tile, 15 * tile}, grey_format)))));
  if (models == "calibrated") {
    for (const Devices devices : {Devices::cpu, Devices::gpu})
      runtime.run(flow, {.tile = tile, .devices = devices});
  }
  fmt::print("{}\n", runtime.run(flow, {.tile = tile}).seconds);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
