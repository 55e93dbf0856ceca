#include "tilewave/graph/execution/gpu_check.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <fstream>

#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/io/files/file_stamp.hpp"
#include "tilewave/io/files/save.hpp"

namespace tilewave::detail {
namespace {

constexpr std::string_view same = "same";
constexpr std::string_view different = "different";

std::filesystem::path verdict_file(const Runtime& runtime, const Engine& engine) {
  Dl_info library{};
  dladdr(&run_gpu_trial, &library);
  const FileStamp build(library.dli_fname != nullptr ? library.dli_fname : "");
  const std::string key =
      fmt::format("{} {} {}", fmt::join(engine.gpu_models(), ","), build.bytes, build.modified_ns);
  return runtime.model_directory() / ("tilewave-gpu-verdict-" + fingerprint_of(key));
}

/// Empty if they are sound.
std::string fault_of_gpus(Runtime& runtime, const Engine& engine) {
  const std::filesystem::path file = verdict_file(runtime, engine);
  std::string verdict;
  std::ifstream(file) >> verdict;
  try {
    if (verdict != same && verdict != different) {
      Ranks lone;
      const Engine::WithRanks alone(lone);
      const std::string expected = run_gpu_trial(runtime, Devices::cpu);
      verdict = run_gpu_trial(runtime, Devices::gpu) == expected ? same : different;
      save_text(file, verdict + '\n');
    }
  } catch (const Error& error) {
    // Its cause may pass, so this is not kept. Nor need a verdict be.
    if (verdict != same && verdict != different)
      return fmt::format("the GPU has failed a short trial ({})", error.what());
  }
  return verdict == same ? "" : "the GPU's results have differed from the CPU's in a short trial";
}

}  // namespace

std::string (*run_gpu_trial)(Runtime&, Devices) = nullptr;

void check_gpus(Runtime& runtime, Engine& engine) {
  static std::once_flag once;
  thread_local bool is_in_trial = false;
  if (is_in_trial || engine.gpu_models().empty()) return;
  std::call_once(once, [&] {
    is_in_trial = true;
    const std::string fault = fault_of_gpus(runtime, engine);
    is_in_trial = false;
    if (fault.empty()) return;
    engine.leave_out_gpus(fault);
    fmt::print(stderr, "tilewave: warning: rank {} works without its GPU, since {}\n",
               runtime.rank(), fault);
  });
}

}  // namespace tilewave::detail
