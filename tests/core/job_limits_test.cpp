#include "tilewave/core/runtime/job_limits.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/core/files/temporary_path.hpp"

namespace tilewave::detail {
namespace {

JobLimits limits_with(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = temporary_name_in(testing::TempDir(), ".scratch");
  const TemporaryPath removed(root);
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return job_limits(root);
}

TEST(JobLimits, AParentsLimitCountsInVersion2) {
  const JobLimits limits = limits_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0"},
                                        {"sys/fs/cgroup/slurm/memory.max", "9000"},
                                        {"sys/fs/cgroup/slurm/job_7/memory.max", "4000"},
                                        {"sys/fs/cgroup/slurm/job_7/cpu.max", "150000 100000"},
                                        {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max"},
                                        {"sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000"},
                                        {"sys/fs/cgroup/slurm/job_8/memory.max", "1000"}});
  EXPECT_EQ(limits.memory_bytes.amount, 4000);
  EXPECT_EQ(limits.cores.amount, 1.5);
}

TEST(JobLimits, EachControllerHasItsOwnTreeInVersion1) {
  const JobLimits limits =
      limits_with({{"proc/self/cgroup", "5:cpu,cpuacct:/a/b\n4:memory:/c\n1:name=systemd:/"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"},
                   {"sys/fs/cgroup/memory/c/memory.limit_in_bytes", "5000"},
                   {"sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "300"},
                   {"sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100"},
                   {"sys/fs/cgroup/cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1"},
                   {"sys/fs/cgroup/cpu,cpuacct/a/b/cpu.cfs_period_us", "100"}});
  EXPECT_EQ(limits.memory_bytes.amount, 5000);
  EXPECT_EQ(limits.cores.amount, 3);
}

}  // namespace
}  // namespace tilewave::detail
