#pragma once

#include <mutex>

#include <atomic>
#include <set>
#include "tilewave/core/runtime/gpu_worker.hpp"
#include "tilewave/core/runtime/link.hpp"
#include "tilewave/core/runtime/memory/overdraft.hpp"
#include "tilewave/core/runtime/memory/spill.hpp"
#include "tilewave/core/runtime/mpi_ranks.hpp"
#include "tilewave/core/runtime/options.hpp"
#include "tilewave/core/runtime/scheduler.hpp"

namespace tilewave::detail {

/// Keeps MPI and StarPU running. There is at most one in a process.
class Engine {
 public:
  Engine(const RuntimeOptions& options, Scheduler& scheduler);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// While one exists, its thread sees those ranks in place of MPI's. Threads that each see a lone
  /// rank can run workflows at once, on the same workers.
  class WithRanks {
   public:
    explicit WithRanks(Ranks& ranks);
    WithRanks(const WithRanks&) = delete;
    WithRanks& operator=(const WithRanks&) = delete;
    ~WithRanks();

   private:
    Ranks* before_;
  };

  Ranks& ranks();
  /// Held while a task is handed to StarPU, which may add a codelet and a model.
  std::mutex& submitting() { return submitting_; }
  Spill& spill() { return spill_; }
  Overdraft& overdraft() { return *overdraft_; }
  Scheduler& scheduler() { return scheduler_; }
  const RuntimeInfo& info() const { return info_; }

  /// An entry for each worker, which a CUDA worker fills at its first task.
  std::span<std::unique_ptr<GpuWorker>> gpu_workers() { return gpu_workers_; }
  /// A task with fewer bytes than this fits on any accelerator, beside the others that may be under
  /// way there. 0 without accelerators.
  Index accelerator_room() const { return accelerator_room_; }
  /// Those of the GPUs that it has started with.
  const std::set<std::string>& gpu_models() const { return gpu_models_; }
  /// No later task goes to one.
  void leave_out_gpus(const std::string& reason);

  /// Measured at the first call.
  Link link() {
    if (!link_) link_ = measure_link(*this);
    return *link_;
  }

  /// Takes `count` MPI tags that no handle has had, and returns the first.
  Index reserve_tags(Index count) { return (next_tag_ += count) - count; }

 private:
  /// Comes before MPI starts, and refuses a second engine.
  struct OnlyOne {
    OnlyOne();
    OnlyOne(const OnlyOne&) = delete;
    OnlyOne& operator=(const OnlyOne&) = delete;
    ~OnlyOne();
  };

  OnlyOne only_one_;
  Scheduler& scheduler_;
  MpiRanks ranks_;
  Spill spill_;
  std::unique_ptr<Overdraft> overdraft_;
  RuntimeInfo info_;
  std::vector<std::unique_ptr<GpuWorker>> gpu_workers_;
  std::atomic<Index> accelerator_room_ = 0;
  std::set<std::string> gpu_models_;
  std::optional<Link> link_;
  Index next_tag_ = 0;
  std::mutex submitting_;
};

}  // namespace tilewave::detail
