#pragma once

#include "tilewave/core/runtime/options.hpp"
#include "tilewave/graph/report.hpp"
#include "tilewave/graph/run_options.hpp"
#include "tilewave/graph/workflow.hpp"

namespace tilewave {
namespace detail {
class Engine;
class Policy;
}  // namespace detail

/// What runs do with the performance models.
enum class Learning {
  off,
  on,          ///< Each task's time is recorded. The models are saved when the runtime ends.
  calibrating  ///< So is the workers' speed, by which ranks get their shares.
};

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
  /// What `run` would take on so many ranks like this one, by the performance models. It computes
  /// and writes nothing, so it expects as many objects as there are nuclei in dense tissue.
  Forecast forecast(const Workflow& workflow, int ranks, const RunOptions& options = {});
  /// The side of the tiles that `run` would take on so many ranks like this one.
  Index tile_for(const Workflow& workflow, int ranks, const RunOptions& options = {}) const;

  /// Runs `work`, which must not use the runtime. If it throws on any rank, all ranks throw.
  void on_every_rank(const std::function<void()>& work);
  /// The same for work that is to be done once, such as printing or writing a small file.
  void on_first_rank(const std::function<void()>& work);

  /// Gives every rank the text that the first has.
  std::string from_first_rank(std::string text);

  /// For many jobs, none of which could keep all ranks busy. The ranks take them from one queue,
  /// the costliest first, and each gets at least one. A rank calls `job(index)` on up to `at_once`
  /// threads, on which the runtime acts as a single rank. If that is above 1, nothing spills, so
  /// that many jobs must fit in memory together. Every rank gets the texts that the jobs return. If
  /// one throws, no more are begun, and all ranks throw.
  std::vector<std::string> share_out(const std::vector<double>& costs, int at_once,
                                     const std::function<std::string(Index)>& job);

  /// STARPU_CALIBRATE=0 keeps it off.
  void set_learning(Learning learning);
  /// Removes the performance models, of all machines that share their directory.
  void reset_models();
  std::filesystem::path model_directory() const;

  int rank() const;
  int ranks() const;
  const RuntimeInfo& info() const;

 private:
  std::unique_ptr<detail::Policy> policy_;
  std::unique_ptr<detail::Engine> engine_;
  Learning learning_ = Learning::on;
};

}  // namespace tilewave
