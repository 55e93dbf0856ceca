#include "support/cases.hpp"

namespace tilewave::test {
namespace {

Runtime* the_runtime = nullptr;

Devices devices() {
  const char* name = std::getenv("TILEWAVE_TEST_DEVICES");
  const std::map<std::string, Devices> choices{
      {"all", Devices::all}, {"cpu", Devices::cpu}, {"gpu", Devices::gpu}};
  return choices.at(name != nullptr ? name : "all");
}

}  // namespace

Runtime& runtime() { return *the_runtime; }

Report run_workflow(const Workflow& flow, RunOptions options) {
  options.devices = devices();
  return runtime().run(flow, options);
}

}  // namespace tilewave::test

int main(int argc, char** argv) {
  using namespace tilewave;
  testing::InitGoogleMock(&argc, argv);
  // Small enough for a test to exceed it.
  Runtime runtime({.memory_bytes = 24 << 20});
  test::the_runtime = &runtime;
  if (std::getenv("TILEWAVE_TEST_SKIP_WITHOUT_GPU") != nullptr && runtime.info().gpus == 0) {
    std::cout << "Skipped, since " << runtime.info().why_no_gpu << '\n';
    return 77;
  }
  return RUN_ALL_TESTS();
}
