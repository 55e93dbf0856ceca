#pragma once

#include "tilewave/core/runtime/options.hpp"
#include "tilewave/graph/report.hpp"
#include "tilewave/graph/run_options.hpp"
#include "tilewave/graph/workflow.hpp"

namespace tilewave {
namespace detail {
class Engine;
}

/// Starts StarPU and MPI, and runs workflows. A program makes one, and uses it from one thread.
/// Under `mpirun`, every rank makes the same calls in the same order.
class Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});
  /// As MPI programs are used to. The arguments are left as they are.
  Runtime(int argc, char** argv, const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Computes all that the workflow writes or collects. If anything fails, all ranks throw the
  /// same `Error`, no file of this run appears, and the runtime can be used again.
  Report run(const Workflow& workflow, const RunOptions& options = {});

  /// Runs `work`, which must not use the runtime. If it throws on any rank, all ranks throw.
  void on_every_rank(const std::function<void()>& work);
  /// The same for work that is to be done once, such as printing or writing a small file.
  void on_first_rank(const std::function<void()>& work);

  int rank() const;
  int ranks() const;
  const RuntimeInfo& info() const;

 private:
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace tilewave
