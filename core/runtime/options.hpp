#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// Workers and the scheduling policy come from StarPU's variables, and ranks from `mpirun`.
struct RuntimeOptions {
  /// The budget of each rank for tiles and objects; what exceeds it goes to `scratch`.
  /// 0 shares half of the machine's memory among its ranks, or of what their job is allowed.
  Index memory_bytes = 0;
  /// Empty for the system's temporary directory.
  std::filesystem::path scratch;
  /// A rank that has not answered for this long ends the job. 0 waits for ever.
  double rank_timeout_seconds = 60;
};

/// Which workers take the tasks that have a CUDA kernel. The CPU always does the others, and those
/// too large for a GPU's memory.
enum class Devices { all, cpu, gpu };

/// What this build runs with, on this rank.
struct RuntimeInfo {
  std::string starpu_version;
  bool starpu_has_cuda = false;
  bool built_with_cuda = false;
  int gpus = 0;              ///< Those that this rank works with.
  std::string why_no_gpu;    ///< Empty if it has one.
  int cores = 0;             ///< This rank's share of those that it may run on.
  int most_cpu_workers = 0;  ///< The limit that StarPU was built with.
  std::string scheduler;
  std::vector<std::string> workers;
  Index memory_bytes = 0;
};

std::string version();

/// Whether an MPI launcher such as `mpirun` or `srun` started this process.
bool started_by_launcher();

/// Makes Ctrl-C, SIGTERM and SIGHUP remove unfinished outputs and scratch files before they end the
/// process. Call it first in `main`, before any thread starts.
void clean_up_when_interrupted();

}  // namespace tilewave
