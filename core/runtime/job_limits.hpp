#pragma once

#include <filesystem>
#include <limits>

namespace tilewave::detail {

/// What a batch system or a container allows a group of processes.
struct GroupLimit {
  double amount = std::numeric_limits<double>::infinity();
  std::size_t group = 0;  ///< The same for the processes that share it.
};

struct JobLimits {
  GroupLimit memory_bytes;
  GroupLimit cores;
};

/// The tightest of Slurm's variables and of this process's cgroups, v1 or v2, and their parents.
JobLimits job_limits(const std::filesystem::path& root = "/");

}  // namespace tilewave::detail
