#include "tilewave/core/runtime/engine.hpp"

#include <fmt/core.h>

#include <starpu_mpi.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <map>
#include <set>
#include <thread>

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/core/runtime/bus_calibration.hpp"
#include "tilewave/core/runtime/hardware.hpp"
#include "tilewave/core/runtime/memory/tile_memory.hpp"

namespace tilewave {

std::string version() { return TILEWAVE_VERSION; }

namespace detail {
namespace {

constexpr Index mebibyte = Index{1} << 20;
std::atomic<bool> engine_exists = false;
thread_local Ranks* ranks_of_thread = nullptr;

/// StarPU would abort.
void check_numeric_variables() {
  for (const char* name : {"STARPU_NCPU", "STARPU_NCPUS", "STARPU_NCUDA", "STARPU_NOPENCL",
                           "STARPU_LIMIT_CPU_MEM", "STARPU_LIMIT_CUDA_MEM", "STARPU_CALIBRATE"}) {
    const std::string_view text = std::getenv(name) != nullptr ? std::getenv(name) : "";
    if (text.size() > 9 || text.find_first_not_of("0123456789") != std::string_view::npos)
      throw UsageError(fmt::format("{} must be a whole number, not '{}'", name, text));
  }
}

/// Sets the variable, unless the user has, and returns the limit in force.
Index limit_memory(const std::string& variable, Index budget) {
  const std::string megabytes = std::to_string(std::max<Index>(1, budget / mebibyte));
  setenv(variable.c_str(), megabytes.c_str(), 0);
  const Index chosen = std::strtoll(std::getenv(variable.c_str()), nullptr, 10);
  return chosen > 0 ? chosen * mebibyte : budget;
}

/// Returns the budget in force.
Index limit_main_memory(Index budget) {
  const char* variable = "STARPU_LIMIT_CPU_MEM";
  const Index kept_back = std::getenv(variable) != nullptr
                              ? 0
                              : (budget - room_for_tiles(budget)) / mebibyte * mebibyte;
  return limit_memory(variable, budget - kept_back) + kept_back;
}

void configure_gpus(starpu_conf& configuration, const Hardware& hardware, Index memory) {
  const std::vector<CudaDevice>& gpus = hardware.gpus.usable;
  configuration.ncuda = configuration.ncuda < 0
                            ? hardware.own_gpus
                            : std::min(configuration.ncuda, static_cast<int>(gpus.size()));
  if (configuration.ncuda == 0) return;
  configuration.use_explicit_workers_cuda_gpuid = 1;
  for (std::size_t place = 0; place < STARPU_NMAXWORKERS; ++place) {
    configuration.workers_cuda_gpuid[place] = gpus[place % gpus.size()].number;
  }
  const char* for_all = "STARPU_LIMIT_CUDA_MEM";
  for (const CudaDevice& gpu : gpus) {
    // The rest is for the kernels' scratch memory and CUDA's own.
    const Index for_tiles = gpu.memory_bytes / 3 * 2;
    const std::string own = fmt::format("STARPU_LIMIT_CUDA_{}_MEM", gpu.number);
    memory = std::min(memory, limit_memory(std::getenv(for_all) ? for_all : own, for_tiles));
  }
  // It holds on to several chunks of 32 MiB, on the GPU and pinned, which starves a small budget.
  if (memory < 512 * mebibyte) setenv("STARPU_SUBALLOCATOR", "0", 0);
}

void start_starpu(const Hardware& hardware, Index memory, const std::filesystem::path& calibration,
                  Scheduler& scheduler) {
  setenv("STARPU_SILENT", "1", 0);
  // Ranks, and separate runs, that share a machine would all bind to its first cores.
  setenv("STARPU_WORKERS_NOBIND", "1", 0);
  setenv("STARPU_MPI_NOBIND", "1", 0);
  // Else StarPU writes to the disk ahead of need, even data that are about to be freed.
  setenv("STARPU_MINIMUM_CLEAN_BUFFERS", "0", 0);
  setenv("STARPU_TARGET_CLEAN_BUFFERS", "0", 0);
  // With a CUDA-aware MPI, data of a variable size would arrive where the CPU cannot read them.
  setenv("STARPU_MPI_GPUDIRECT", "0", 0);

  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  scheduler.configure(configuration);
  configure_gpus(configuration, hardware, memory);
  // Each GPU keeps a core busy.
  if (configuration.ncpus < 0) {
    configuration.ncpus = std::clamp(hardware.cores - configuration.ncuda, 1, STARPU_MAXCPUS);
  }
  if (configuration.nopencl < 0) configuration.nopencl = 0;
  if (configuration.ncpus == 0) throw UsageError("STARPU_NCPU is 0, but a CPU worker is needed");
  const Confinement confinement(hardware.neighbourhood);
  configuration.will_use_mpi = 1;
  int status = 0;
  {
    const BusCalibrationGuard guard(
        calibration, fmt::format("{:x} {} {}", std::hash<CoreSet>()(hardware.neighbourhood),
                                 hardware.gpus.visible, configuration.nopencl));
    status = starpu_init(&configuration);
  }
  // Apart, since this may wait for the other ranks.
  if (status == 0) status = starpu_mpi_init(nullptr, nullptr, 0);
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
  info.built_with_cuda = built_with_cuda;
  info.most_cpu_workers = STARPU_MAXCPUS;
  info.scheduler = starpu_sched_ctx_get_sched_policy(0)->policy_name;
  std::set<int> gpus;
  for (int worker = 0; worker < static_cast<int>(starpu_worker_get_count()); ++worker) {
    std::array<char, 128> name{};
    starpu_worker_get_name(worker, name.data(), name.size());
    info.workers.emplace_back(name.data());
    if (starpu_worker_get_type(worker) == STARPU_CUDA_WORKER) {
      gpus.insert(starpu_worker_get_devid(worker));
    }
  }
  info.gpus = static_cast<int>(gpus.size());
}

Index room_on_accelerators() {
  std::map<unsigned, Index> tasks_at_once;
  for (int worker = 0; worker < static_cast<int>(starpu_worker_get_count()); ++worker) {
    constexpr Index longest_pipeline = 4;
    if (starpu_worker_get_type(worker) == STARPU_CPU_WORKER) continue;
    tasks_at_once[starpu_worker_get_memory_node(worker)] += longest_pipeline;
  }
  Index room = tasks_at_once.empty() ? 0 : INT64_MAX;
  for (const auto& [node, tasks] : tasks_at_once) {
    if (const Index total = starpu_memory_get_total(node); total > 0) {
      room = std::min(room, total / tasks);
    }
  }
  return room;
}

}  // namespace

Engine::OnlyOne::OnlyOne() {
  if (engine_exists.exchange(true)) throw UsageError("a program can have only one Runtime");
  // MPI, hwloc and StarPU would load every OpenCL driver only to count its devices.
  if (std::getenv("STARPU_NOPENCL") == nullptr) setenv("OCL_ICD_VENDORS", "/dev/null", 0);
}

Engine::OnlyOne::~OnlyOne() { engine_exists = false; }

Engine::WithRanks::WithRanks(Ranks& ranks) : before_(ranks_of_thread) { ranks_of_thread = &ranks; }
Engine::WithRanks::~WithRanks() { ranks_of_thread = before_; }

Ranks& Engine::ranks() { return ranks_of_thread != nullptr ? *ranks_of_thread : ranks_; }

Engine::Engine(const RuntimeOptions& options, Scheduler& scheduler)
    : scheduler_(scheduler), ranks_(options.rank_timeout_seconds), spill_(options.scratch) {
  std::filesystem::path calibration;
  ranks_.together([&] {
    check_numeric_variables();
    calibration = choose_calibration_directory();
  });
  const Hardware hardware = share_hardware(ranks_);
  info_.memory_bytes = limit_main_memory(options.memory_bytes > 0 ? options.memory_bytes
                                                                  : hardware.memory_bytes / 2);
  info_.cores = hardware.cores;
  start_starpu(hardware, info_.memory_bytes, calibration, scheduler);
  starpu_idle_hook_register(rest, nullptr);
  describe_starpu(info_);
  if (info_.gpus == 0) info_.why_no_gpu = hardware.gpus.why_none;
  if constexpr (built_with_cuda) {
    if (info_.gpus > 0) point_cpu_workers_at(hardware.gpus.usable[0]);
  }
  if (info_.gpus == 0) {
    allocate_tiles_from_arena(info_.memory_bytes);
  } else {
    keep_malloc_within_budget();
  }
  overdraft_ = std::make_unique<Overdraft>(info_.memory_bytes, std::ssize(info_.workers));
  gpu_workers_.resize(info_.workers.size());
  accelerator_room_ = room_on_accelerators();
  for (int gpu = 0; gpu < info_.gpus; ++gpu) gpu_models_.insert(hardware.gpus.usable.at(gpu).model);
}

void Engine::leave_out_gpus(const std::string& reason) {
  accelerator_room_ = 0;
  info_.gpus = 0;
  info_.why_no_gpu = reason;
}

Engine::~Engine() {
  ranks_.leave();
  gpu_workers_.clear();
  overdraft_.reset();
  scheduler_.stop();
  starpu_mpi_shutdown();
  starpu_shutdown();
}

}  // namespace detail
}  // namespace tilewave
