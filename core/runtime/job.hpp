#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>

#include "tilewave/core/runtime/gpu_worker.hpp"
#include "tilewave/core/runtime/scheduler.hpp"
#include "tilewave/core/runtime/task.hpp"
#include "tilewave/core/time_spent.hpp"

struct starpu_task;  // NOLINT(readability-identifier-naming): StarPU's.

/// The workers' side of a task queue.
namespace tilewave::detail {

/// What one worker did during one run.
struct WorkerLog {
  struct Event {
    const char* codelet;
    double start;  ///< Seconds into the run.
    double seconds;
    std::optional<Task::Place> where;
  };
  /// The last of these counts all the worse ones too.
  static constexpr int most_percent = 200;
  std::map<std::string, TimeSpent> codelets;
  std::map<std::string, Index> counters;
  /// How many tasks were predicted wrongly by each percentage of their time.
  std::array<Index, most_percent + 1> errors{};
  double estimated_seconds = 0;
  std::vector<Event> events;  ///< Only if they are asked for.
};

/// What a queue shares with the workers that run its jobs.
struct JobBoard {
  std::mutex mutex;
  std::condition_variable batch_done;
  std::array<Index, 2> unfinished{};     ///< In the even and in the odd batch.
  double done_nanoseconds = 0;           ///< The estimates of the jobs that have ended.
  std::array<double, 2> busy_seconds{};  ///< Of all cores, and of all other workers.
  std::exception_ptr failure;
  std::atomic<bool> cancelled = false;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  bool learns = true;
  bool keeps_events = false;
  /// Each worker keeps to its own entry in these three.
  std::vector<WorkerLog> logs;
  std::vector<Scratch> scratch;
  std::span<std::unique_ptr<GpuWorker>> gpus;

  void fail(const std::exception_ptr& error) {
    const std::lock_guard lock(mutex);
    if (!failure) failure = error;
    cancelled = true;
  }
};

/// What StarPU carries from submission to execution.
struct Job {
  JobBoard* board;
  int batch;
  TimeModel* model;
  TimeEstimate estimate;
  std::optional<Task::Place> where;
  std::function<void(TaskContext&)> body;
  double on_a_core = 0;               ///< The expected time, once a policy has asked.
  double estimated_microseconds = 0;  ///< Once it has begun.
  const char* codelet = nullptr;      ///< Once the body has run.
  Index bytes = 0;                    ///< Of its data, once the body has run.
  std::optional<int> timer;
  double seconds = 0;  ///< Once it has ended.
};

/// For a task that is ready to run.
double estimated_microseconds_of(starpu_task* task);

/// The functions of every codelet. They take over the `Job` that is their argument.
void run_on_cpu(void** buffers, void* argument) noexcept;
/// It returns once the kernels are launched.
void run_on_cuda(void** buffers, void* argument) noexcept;

}  // namespace tilewave::detail
