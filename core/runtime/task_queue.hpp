#pragma once

#include "tilewave/core/runtime/codelet.hpp"
#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/core/runtime/job.hpp"

namespace tilewave::detail {

/// These must be the same on all ranks. Only data of a fixed size count as bytes.
struct QueueLimits {
  /// A batch ends when a rank has this many tasks in it, or they write this many bytes.
  Index batch_tasks = 0;
  Index batch_bytes = 0;
  /// A task that reads and writes more bytes than this runs alone.
  Index largest_shared_task = 0;
  /// One beyond this fails the run.
  Index largest_task = 0;
};

/// Of this rank, since the run began. Work counts in the tasks' estimated seconds.
struct Throughput {
  double submitted = 0;
  double done = 0;
  double busy_seconds = 0;  ///< On average, of the kind of worker that has been busier.
};

/// Hands the tasks of one run to StarPU-MPI. All ranks make the same calls in the same order.
///
/// After a task has failed, the others do nothing, but the transfers between them still happen.
/// The next batch's end or barrier then drains the queue, and throws on every rank.
class TaskQueue {
 public:
  TaskQueue(Engine& engine, const QueueLimits& limits, Devices devices = Devices::all);
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue();

  Ranks& ranks() { return engine_.ranks(); }
  DatumSeries new_series(Index count) {
    return DatumSeries(ranks().is_alone() ? Datum::no_tag : engine_.reserve_tags(count));
  }

  DatumPtr new_datum(int owner, Index size = Datum::variable_size) {
    return new_series(1).make(0, owner, size);
  }

  /// When a rank's batch is full, this waits for the batch before it. So the tasks in flight are
  /// bounded, and yet the workers never run dry.
  void submit(Task task);
  /// Whether a task that reads and writes at most so many bytes can be passed over.
  bool may_pass_over(Index most_bytes) const;
  /// In place of `submit`, on a rank that neither runs nor supplies the task.
  void pass_over(int running_rank, Index written_bytes) {
    add_to_batch(running_rank, written_bytes);
  }
  /// Waits for all tasks and transfers.
  void barrier();
  /// Runs `work` on this rank, and throws on all if it fails on any.
  void together(const std::function<void()>& work);

  /// Whether the ranks have agreed on a failure, and so will all stop.
  bool has_stopped() const { return stopped_; }
  /// As if a task had failed. Any thread may call it.
  void fail(const std::exception_ptr& error) { board_.fail(error); }
  /// Makes the remaining tasks do nothing, and waits for them.
  void cancel();

  Throughput throughput();

  /// Before the first task: makes the logs keep an event for each.
  void keep_events() { board_.keeps_events = true; }
  /// These two are valid after a barrier.
  Index bytes_sent() const;
  const std::vector<WorkerLog>& logs() const { return board_.logs; }

 private:
  /// Of one rank in one batch.
  struct Load {
    Index tasks = 0;
    Index bytes = 0;
  };

  void refuse(const Task& task, Index bytes);
  Workers workers_for(const Task& task, Index bytes) const;
  void insert(Task& task, Index bytes);
  void add_to_batch(int running_rank, Index written_bytes);
  void cut_batch();
  void wait_for_all();
  void agree();

  Engine& engine_;
  JobBoard board_;
  QueueLimits limits_;
  Devices devices_;
  int batch_ = 0;
  int submitted_ = 0;
  Index bytes_sent_ = 0;
  std::vector<Load> batch_loads_;
  Load own_load_;  ///< With the bytes that are read too, since this rank last waited.
  double submitted_nanoseconds_ = 0;
  bool stopped_ = false;
};

}  // namespace tilewave::detail
