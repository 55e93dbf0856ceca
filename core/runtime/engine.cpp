#include "tilewave/core/runtime/engine.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <starpu_mpi.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace tilewave {

std::string version() { return TILEWAVE_VERSION; }

namespace detail {
namespace {

constexpr Index mebibyte = Index{1} << 20;
std::atomic<bool> engine_exists = false;

int share_of_cores(Ranks& ranks) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::string_view mask(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  const int sharers = ranks.count_on_node(static_cast<Index>(std::hash<std::string_view>{}(mask)));
  return std::max(1, CPU_COUNT(&allowed) / sharers);
}

Index machine_memory() {
  const Index installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  Index container_limit = 0;
  std::ifstream("/sys/fs/cgroup/memory.max") >> container_limit;
  return container_limit > 0 ? std::min(installed, container_limit) : installed;
}

/// Tells StarPU the budget, unless the user has, and returns the one in force.
Index limit_memory(Index budget) {
  const std::string megabytes = std::to_string(std::max<Index>(1, budget / mebibyte));
  setenv("STARPU_LIMIT_CPU_MEM", megabytes.c_str(), 0);
  const Index chosen = std::strtoll(std::getenv("STARPU_LIMIT_CPU_MEM"), nullptr, 10);
  return chosen > 0 ? chosen * mebibyte : budget;
}

/// StarPU aborts if it cannot keep its calibration, as with the read-only home of a container.
void ensure_calibration_directory() {
  for (const char* name : {"STARPU_PERF_MODEL_DIR", "STARPU_HOME"}) {
    if (std::getenv(name) != nullptr) return;
  }
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = cache != nullptr ? cache : std::getenv("HOME");
  if (home != nullptr && access(home, W_OK) == 0) return;
  std::error_code ignored;
  const auto fallback =
      std::filesystem::temp_directory_path(ignored) / fmt::format("tilewave-{}", getuid());
  setenv("STARPU_HOME", fallback.c_str(), 0);
}

void start_starpu(int cores) {
  setenv("STARPU_SILENT", "1", 0);
  // Ranks, and separate runs, that share a machine would all bind to its first cores.
  setenv("STARPU_WORKERS_NOBIND", "1", 0);
  setenv("STARPU_MPI_NOBIND", "1", 0);
  // The dmda policies prefetch for queued tasks, and can hang when that fills the budget.
  setenv("STARPU_PREFETCH", "0", 0);
  // Else StarPU writes to the disk ahead of need, even data that are about to be freed.
  setenv("STARPU_MINIMUM_CLEAN_BUFFERS", "0", 0);
  setenv("STARPU_TARGET_CLEAN_BUFFERS", "0", 0);
  ensure_calibration_directory();

  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  if (configuration.ncpus < 0) configuration.ncpus = std::min(cores, STARPU_MAXCPUS);
  if (configuration.ncuda < 0) configuration.ncuda = 0;
  if (configuration.nopencl < 0) configuration.nopencl = 0;
  if (configuration.ncpus == 0) throw UsageError("STARPU_NCPU is 0, but a CPU worker is needed");
  const int status = starpu_mpi_init_conf(nullptr, nullptr, 0, MPI_COMM_WORLD, &configuration);
  if (status != 0) {
    throw Error(fmt::format("StarPU did not start ({}); check the STARPU_ variables",
                            std::generic_category().message(-status)));
  }
}

/// Idle workers spin, which starves the other threads when cores are few.
unsigned rest(void* /*argument*/) {
  std::this_thread::sleep_for(std::chrono::microseconds(50));
  return 1;
}

void describe_starpu(RuntimeInfo& info) {
  int major = 0;
  int minor = 0;
  int release = 0;
  starpu_get_version(&major, &minor, &release);
  info.starpu_version = fmt::format("{}.{}.{}", major, minor, release);
#ifdef STARPU_USE_CUDA
  info.starpu_has_cuda = true;
#endif
  info.most_cpu_workers = STARPU_MAXCPUS;
  info.scheduler = starpu_sched_ctx_get_sched_policy(0)->policy_name;
  for (int worker = 0; worker < static_cast<int>(starpu_worker_get_count()); ++worker) {
    std::array<char, 128> name{};
    starpu_worker_get_name(worker, name.data(), name.size());
    info.workers.emplace_back(name.data());
  }
}

}  // namespace

Engine::OnlyOne::OnlyOne() {
  if (engine_exists.exchange(true)) throw UsageError("a program can have only one Runtime");
}

Engine::OnlyOne::~OnlyOne() { engine_exists = false; }

Engine::Engine(const RuntimeOptions& options) : spill_(options.scratch) {
  const Index share = machine_memory() / 2 / ranks_.count_on_node(0);
  info_.memory_bytes = limit_memory(options.memory_bytes > 0 ? options.memory_bytes : share);
  info_.cores = share_of_cores(ranks_);
  start_starpu(info_.cores);
  starpu_idle_hook_register(rest, nullptr);
  describe_starpu(info_);
}

Engine::~Engine() {
  ranks_.leave();
  starpu_mpi_shutdown();
}

}  // namespace detail
}  // namespace tilewave
