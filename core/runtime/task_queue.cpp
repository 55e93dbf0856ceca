#include "tilewave/core/runtime/task_queue.hpp"

#include <fmt/core.h>
#include <starpu_mpi.h>

#include "tilewave/core/runtime/memory/byte_interface.hpp"
#include "tilewave/core/runtime/memory/tile_memory.hpp"

namespace tilewave::detail {
namespace {

starpu_data_access_mode mode_of(Task::Access access) {
  if (access == Task::Access::read) return STARPU_R;
  return access == Task::Access::write ? STARPU_W : STARPU_RW;
}

/// A rank that only supplies inputs names only those, and so registers no other handle.
std::vector<starpu_data_descr> operands_for(int rank, const Task& task, Index& bytes_sent) {
  std::vector<starpu_data_descr> operands;
  for (const auto& [datum, access] : task.operands) {
    if (access != Task::Access::read) {
      ensure(datum->owner() == task.rank, "a task writes another rank's datum");
      ensure(!datum->was_sent(), "a datum changes after it has crossed ranks");
    } else if (datum->owner() != task.rank && datum->mark_sent(task.rank)) {
      if (datum->owner() == rank && !datum->has_variable_size()) bytes_sent += datum->size();
    }
    if (rank == task.rank || rank == datum->owner()) {
      operands.push_back({datum->handle(), mode_of(access)});
    }
  }
  return operands;
}

}  // namespace

TaskQueue::TaskQueue(Engine& engine, const QueueLimits& limits, Devices devices)
    : engine_(engine), limits_(limits), devices_(devices), batch_loads_(engine.ranks().count()) {
  if (ranks().has_all_workers()) Spill::forget_loss();
  board_.logs.resize(engine.info().workers.size());
  board_.scratch.resize(engine.info().workers.size());
  board_.gpus = engine.gpu_workers();
  board_.learns = engine.scheduler().learns();
  bytes_sent_ = -byte_interface::bytes_sent();
}

TaskQueue::~TaskQueue() { cancel(); }

void TaskQueue::submit(Task task) {
  Index read = 0;
  Index written = 0;
  for (const auto& [datum, access] : task.operands) {
    if (!datum->has_variable_size())
      (access == Task::Access::read ? read : written) += datum->size();
  }
  // StarPU waits for ever if the tasks that are fetching their data cannot all hold it.
  if (read + written > limits_.largest_task) refuse(task, read + written);
  engine_.overdraft().expect_task(read + written);
  const bool runs_alone = read + written > limits_.largest_shared_task;
  if (runs_alone) barrier();
  insert(task, read + written);
  if (runs_alone) return barrier();
  add_to_batch(task.rank, written);
}

bool TaskQueue::may_pass_over(Index most_bytes) const {
  if (engine_.ranks().follows_all_tasks()) return false;
  // All ranks have to see a task that is so large that it runs alone.
  return most_bytes <= limits_.largest_shared_task;
}

void TaskQueue::add_to_batch(int running_rank, Index written_bytes) {
  Load& load = batch_loads_[running_rank];
  ++load.tasks;
  load.bytes += written_bytes;
  if (load.tasks >= limits_.batch_tasks || load.bytes >= limits_.batch_bytes) cut_batch();
}

void TaskQueue::refuse(const Task& task, Index bytes) {
  together([&] {
    throw Error(
        fmt::format("{}: one task needs {} MiB of tiles at once, which the memory budget "
                    "cannot hold; allow at least {} MiB",
                    task.codelet, divide_up(bytes, 1 << 20), budget_for_tiles(2 * bytes) >> 20));
  });
}

Workers TaskQueue::workers_for(const Task& task, Index bytes) const {
  // Here too, StarPU would wait for ever for memory.
  if (!task.has_cuda || devices_ == Devices::cpu || bytes >= engine_.accelerator_room()) {
    return Workers::cpu;
  }
  return devices_ == Devices::gpu ? Workers::accelerators : Workers::all;
}

void TaskQueue::insert(Task& task, Index bytes) {
  if (!ranks().admits(task)) return;
  const std::lock_guard submitting(engine_.submitting());
  const bool runs_here = task.rank == ranks().rank();
  std::vector<starpu_data_descr> operands = operands_for(ranks().rank(), task, bytes_sent_);
  if (!runs_here && operands.empty()) return;

  Job* job = nullptr;
  if (runs_here) {
    job = new Job{
        &board_,       batch_,     &engine_.scheduler().model_of(task.codelet, task.variant),
        task.estimate, task.where, std::move(task.body)};
    own_load_ = {own_load_.tasks + 1, own_load_.bytes + bytes};
    submitted_nanoseconds_ += task.estimate.nanoseconds;
    const std::lock_guard lock(board_.mutex);
    ++board_.unfinished.at(batch_);
  }
  // Earlier tasks go first, which finishes and frees a tile before the next is begun.
  const int priority = std::max(starpu_sched_get_min_priority(), -++submitted_);
  starpu_codelet* codelet = codelet_for(task, runs_here ? workers_for(task, bytes) : Workers::cpu);
  const auto count = static_cast<int>(operands.size());
  const int status =
      ranks().is_alone()
          ? starpu_task_insert(codelet, STARPU_DATA_MODE_ARRAY, operands.data(), count,
                               STARPU_CL_ARGS_NFREE, job, sizeof(Job), STARPU_PRIORITY, priority, 0)
          : starpu_mpi_task_insert(MPI_COMM_WORLD, codelet, STARPU_EXECUTE_ON_NODE, task.rank,
                                   STARPU_DATA_MODE_ARRAY, operands.data(), count,
                                   STARPU_CL_ARGS_NFREE, job, sizeof(Job), STARPU_PRIORITY,
                                   priority, 0);
  ensure(status == 0, "StarPU refused a task");
}

void TaskQueue::cut_batch() {
  ranks().pause(Ranks::Pause::batch_end);
  if (engine_.spill().is_enabled()) engine_.overdraft().settle(bytes_beside_tiles());
  batch_loads_.assign(batch_loads_.size(), {});
  // A slow rank that has been given little must not hold up the others.
  if (2 * own_load_.tasks >= limits_.batch_tasks || 2 * own_load_.bytes >= limits_.batch_bytes) {
    own_load_ = {};
    std::unique_lock lock(board_.mutex);
    batch_ = 1 - batch_;
    board_.batch_done.wait(lock, [&] { return board_.unfinished.at(batch_) == 0; });
  }
  agree();
}

void TaskQueue::barrier() {
  ranks().pause(Ranks::Pause::barrier);
  wait_for_all();
  submitted_ = 0;
  own_load_ = {};
  batch_loads_.assign(batch_loads_.size(), {});
  agree();
  const std::lock_guard lock(board_.mutex);
  ensure(!board_.cancelled || board_.failure, "a task left an output without bytes");
}

void TaskQueue::together(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    board_.fail(std::current_exception());
  }
  agree();
}

void TaskQueue::cancel() {
  board_.cancelled = true;
  wait_for_all();
}

void TaskQueue::wait_for_all() {
  if (!ranks().is_alone()) {
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    return;
  }
  // StarPU would wait for the other threads' tasks too.
  std::unique_lock lock(board_.mutex);
  board_.batch_done.wait(lock, [&] { return board_.unfinished == std::array<Index, 2>{}; });
}

Throughput TaskQueue::throughput() {
  const double cores = starpu_cpu_worker_get_count();
  const double others = std::max(1.0, starpu_worker_get_count() - cores);
  const std::lock_guard lock(board_.mutex);
  return {submitted_nanoseconds_ / 1e9, board_.done_nanoseconds / 1e9,
          std::max(board_.busy_seconds[0] / cores, board_.busy_seconds[1] / others)};
}

Index TaskQueue::bytes_sent() const { return bytes_sent_ + byte_interface::bytes_sent(); }

void TaskQueue::agree() {
  try {
    engine_.spill().check();
  } catch (const Error&) {
    board_.fail(std::current_exception());
  }
  std::unique_lock lock(board_.mutex);
  const std::exception_ptr failure = board_.failure;
  lock.unlock();
  try {
    ranks().agree(failure);
  } catch (const Error&) {
    stopped_ = true;
    cancel();
    throw;
  }
}

}  // namespace tilewave::detail
