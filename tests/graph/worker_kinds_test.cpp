// For the program with the OpenCL worker, which here is made four times as fast as the CPU's.

#define CL_TARGET_OPENCL_VERSION 120
#include <starpu.h>

#include <atomic>
#include <thread>

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

TEST(WorkerKinds, WithoutModelsTasksAreSplitByCostNotByCount) {
  constexpr Index tile = 10;
  std::atomic<Index> on_fast = 0;
  std::atomic<Index> on_slow = 0;
  const auto taking = [&](Index milliseconds) {
    const auto kernel = [&, milliseconds](const KernelCall& call) {
      const bool is_fast = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_OPENCL_WORKER;
      std::this_thread::sleep_for(std::chrono::microseconds(milliseconds * (is_fast ? 250 : 1000)));
      (is_fast ? on_fast : on_slow) += milliseconds;
      copy_pixels(call.inputs[0], call.output);
    };
    return Declaration{.name = "wait " + std::to_string(milliseconds),
                       .inputs = {{"image"}},
                       .cost = 1e6 * static_cast<double>(milliseconds) / (tile * tile),
                       .build = [kernel](const Call& call) {
                         return call.emit(Pointwise{grey_format, kernel, [](const CudaCall&) {
                                                      throw Error("there is no GPU here");
                                                    }});
                       }};
  };
  const Operation light(taking(2));
  const Operation heavy(taking(16));
  Workflow flow;
  for (const Operation* operation : {&light, &heavy}) {
    flow.collect(Image(
        (*operation)({flow.read(memory_source(Raster({25 * tile, 24 * tile}, grey_format)))})));
  }
  runtime().reset_models();
  runtime().run(flow, {.tile = tile});

  ASSERT_EQ(on_fast + on_slow, 600 * 18);
  // An even count would give it a half, and the first guess alone 95%.
  EXPECT_NEAR(static_cast<double>(on_fast) / (600 * 18), 0.8, 0.12);
}

}  // namespace
}  // namespace tilewave::test
