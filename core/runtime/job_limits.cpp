#include "tilewave/core/runtime/job_limits.hpp"

#include <sys/resource.h>

#include <cstdlib>
#include <fstream>

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// 0 for "max", and for a file that is not there.
double number_in(const fs::path& file, int place = 0) {
  double number = 0;
  std::ifstream text(file);
  for (; place >= 0; --place) text >> number;
  return text ? number : 0;
}

double number_named(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtod(text, nullptr) : 0;
}

/// Of equal limits the later counts, which more processes share.
void tighten(GroupLimit& limit, double amount, const fs::path& group) {
  if (amount > 0 && amount <= limit.amount) limit = {amount, hash_value(group)};
}

void heed(const fs::path& group, JobLimits& limits) {
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
    tighten(limits.memory_bytes, number_in(group / file), group);
  tighten(limits.cores, number_in(group / "cpu.max") / number_in(group / "cpu.max", 1), group);
  tighten(limits.cores,
          number_in(group / "cpu.cfs_quota_us") / number_in(group / "cpu.cfs_period_us"), group);
}

}  // namespace

JobLimits job_limits(const fs::path& root) {
  JobLimits limits;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      heed(root / "sys/fs/cgroup" / controllers / group, limits);
      if (group.empty()) break;
    }
  }
  for (const double mebibytes :
       {number_named("SLURM_MEM_PER_NODE"),
        number_named("SLURM_MEM_PER_CPU") * number_named("SLURM_CPUS_ON_NODE")})
    tighten(limits.memory_bytes, mebibytes * (1 << 20), "Slurm");
  // Outside an allocation, srun sets neither variable.
  if (rlimit resident{}; number_named("SLURM_JOBID") > 0 && getrlimit(RLIMIT_RSS, &resident) == 0 &&
                         resident.rlim_cur != RLIM_INFINITY)
    tighten(limits.memory_bytes, static_cast<double>(resident.rlim_cur), "Slurm");
  return limits;
}

}  // namespace tilewave::detail
