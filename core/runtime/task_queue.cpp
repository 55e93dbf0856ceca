#include "tilewave/core/runtime/task_queue.hpp"

#include <fmt/core.h>
#include <starpu_mpi.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "tilewave/core/runtime/byte_interface.hpp"

namespace tilewave::detail {

struct TaskQueue::State {
  std::mutex mutex;
  std::condition_variable window_done;
  std::array<Index, 2> unfinished{};  ///< In the even and in the odd window.
  std::exception_ptr failure;
  std::atomic<bool> cancelled = false;
  int window = 0;
  int submitted = 0;
  std::vector<WorkerLog> logs;  ///< Each worker keeps to its own entry, here and in `scratch`.
  std::vector<Scratch> scratch;

  void fail(const std::exception_ptr& error) {
    const std::lock_guard lock(mutex);
    if (!failure) failure = error;
    cancelled = true;
  }
};

namespace {

/// What StarPU carries from submission to execution.
struct Job {
  TaskQueue::State* queue;
  int window;
  double nanoseconds;
  std::function<void(TaskContext&)> cpu;
};

class RunningTask final : public TaskContext {
 public:
  RunningTask(void** buffers, Scratch& scratch, WorkerLog& log)
      : task_(starpu_task_get_current()), buffers_(buffers), scratch_(scratch), log_(log) {}

  const char* codelet() const { return task_->cl->name; }
  /// Another rank has failed if it sends a datum without bytes; this one will soon be told.
  bool lacks_an_input() const {
    for (int place = 0; place < static_cast<int>(STARPU_TASK_GET_NBUFFERS(task_)); ++place) {
      if (STARPU_TASK_GET_MODE(task_, place) == STARPU_R && bytes(Input{place}).empty())
        return true;
    }
    return false;
  }
  ConstBytes bytes(Input input) const override {
    return input == Input::none ? Bytes{} : bytes(Output{static_cast<int>(input)});
  }
  Bytes bytes(Output output) const override {
    void* buffer = buffers_[static_cast<int>(output)];
    if (starpu_data_get_interface_id(handle(output)) != STARPU_VECTOR_INTERFACE_ID) {
      return byte_interface::contents(buffer);
    }
    const auto& vector = *static_cast<starpu_vector_interface*>(buffer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU gives addresses as integers.
    return {reinterpret_cast<std::byte*>(vector.ptr), vector.nx * vector.elemsize};
  }
  Bytes resize(Output output, Index size) override {
    return byte_interface::resize(handle(output), buffers_[static_cast<int>(output)],
                                  starpu_worker_get_local_memory_node(), size);
  }
  Scratch& scratch() override { return scratch_; }
  void count(const std::string& counter, Index amount) override {
    log_.counters[counter] += amount;
  }

 private:
  starpu_data_handle_t handle(Output output) const {
    return STARPU_TASK_GET_HANDLE(task_, static_cast<int>(output));
  }

  starpu_task* task_;
  void** buffers_;
  Scratch& scratch_;
  WorkerLog& log_;
};

void execute(const Job& job, void** buffers) {
  const auto start = std::chrono::steady_clock::now();
  const int worker = starpu_worker_get_id();
  WorkerLog& log = job.queue->logs[worker];
  const Scratch::Scope scope(job.queue->scratch[worker]);
  RunningTask task(buffers, job.queue->scratch[worker], log);
  if (task.lacks_an_input() || Spill::has_lost_data()) {
    job.queue->cancelled = true;
    return;
  }
  job.cpu(task);
  WorkerLog::Use& use = log.codelets[task.codelet()];
  ++use.tasks;
  use.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run_on_cpu(void** buffers, void* argument) noexcept {
  std::unique_ptr<Job> job(static_cast<Job*>(argument));
  TaskQueue::State& queue = *job->queue;
  const int window = job->window;
  try {
    if (!queue.cancelled) execute(*job, buffers);
  } catch (...) {
    queue.fail(std::current_exception());
  }
  job.reset();
  const std::lock_guard lock(queue.mutex);
  if (--queue.unfinished.at(window) == 0) queue.window_done.notify_all();
}

double estimated_microseconds(starpu_task* task, starpu_perfmodel_arch* /*device*/,
                              unsigned /*implementation*/) {
  constexpr double task_overhead = 5;
  return task_overhead + static_cast<Job*>(task->cl_arg)->nanoseconds / 1000;
}

/// StarPU keeps pointers to codelets and their models, so these last as long as the process.
starpu_codelet* codelet_named(const std::string& name) {
  struct Entry {
    starpu_codelet codelet;
    starpu_perfmodel model;
  };
  static std::map<std::string, Entry> entries;
  const auto [position, is_new] = entries.try_emplace(name);
  Entry& entry = position->second;
  if (is_new) {
    entry.model.type = STARPU_PER_ARCH;
    entry.model.arch_cost_function = estimated_microseconds;
    entry.model.symbol = entry.codelet.name = position->first.c_str();
    entry.codelet.model = &entry.model;
    entry.codelet.cpu_funcs[0] = run_on_cpu;
    entry.codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  }
  return &entry.codelet;
}

starpu_data_access_mode mode_of(Task::Access access) {
  if (access == Task::Access::read) return STARPU_R;
  return access == Task::Access::write ? STARPU_W : STARPU_RW;
}

/// A rank that only supplies inputs names only those, and so registers no other handle.
std::vector<starpu_data_descr> operands_for(int rank, const Task& task) {
  std::vector<starpu_data_descr> operands;
  for (const auto& [datum, access] : task.operands) {
    if (access != Task::Access::read) {
      ensure(datum->owner() == task.rank, "a task writes another rank's datum");
      ensure(!datum->was_sent(), "a datum changes after it has crossed ranks");
    } else if (datum->owner() != task.rank) {
      datum->mark_sent();
    }
    if (rank == task.rank || rank == datum->owner()) {
      operands.push_back({datum->handle(), mode_of(access)});
    }
  }
  return operands;
}

}  // namespace

TaskQueue::TaskQueue(Engine& engine, const QueueLimits& limits)
    : engine_(engine),
      state_(std::make_unique<State>()),
      limits_(limits),
      window_loads_(engine.ranks().count()) {
  Spill::forget_loss();
  state_->logs.resize(engine.info().workers.size());
  state_->scratch.resize(engine.info().workers.size());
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
  const bool runs_alone = read + written > limits_.largest_shared_task;
  if (runs_alone) barrier();
  insert(task);
  Load& load = window_loads_[task.rank];
  ++load.tasks;
  load.bytes += written;
  if (runs_alone) {
    barrier();
  } else if (load.tasks >= limits_.window_tasks || load.bytes >= limits_.window_bytes) {
    cut_window();
  }
}

void TaskQueue::refuse(const Task& task, Index bytes) {
  together([&] {
    throw Error(
        fmt::format("{}: one task needs {} MiB of tiles at once, which the memory budget "
                    "cannot hold; allow at least {} MiB",
                    task.codelet, divide_up(bytes, 1 << 20), divide_up(2 * bytes, 1 << 20)));
  });
}

void TaskQueue::insert(Task& task) {
  const bool runs_here = task.rank == ranks().rank();
  std::vector<starpu_data_descr> operands = operands_for(ranks().rank(), task);
  if (!runs_here && operands.empty()) return;

  Job* job = nullptr;
  if (runs_here) {
    job = new Job{state_.get(), state_->window, task.nanoseconds, std::move(task.cpu)};
    const std::lock_guard lock(state_->mutex);
    ++state_->unfinished.at(state_->window);
  }
  // Earlier tasks go first, which finishes and frees a tile before the next is begun.
  const int priority = std::max(starpu_sched_get_min_priority(), -++state_->submitted);
  const int status = starpu_mpi_task_insert(
      MPI_COMM_WORLD, codelet_named(task.codelet), STARPU_EXECUTE_ON_NODE, task.rank,
      STARPU_DATA_MODE_ARRAY, operands.data(), static_cast<int>(operands.size()),
      STARPU_CL_ARGS_NFREE, job, sizeof(Job), STARPU_PRIORITY, priority, 0);
  ensure(status == 0, "StarPU refused a task");
}

void TaskQueue::cut_window() {
  window_loads_.assign(window_loads_.size(), {});
  {
    std::unique_lock lock(state_->mutex);
    state_->window = 1 - state_->window;
    state_->window_done.wait(lock, [&] { return state_->unfinished.at(state_->window) == 0; });
  }
  agree();
}

void TaskQueue::barrier() {
  starpu_mpi_wait_for_all(MPI_COMM_WORLD);
  state_->submitted = 0;
  window_loads_.assign(window_loads_.size(), {});
  agree();
  ensure(!state_->cancelled, "a task left an output without bytes");
}

void TaskQueue::together(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    state_->fail(std::current_exception());
  }
  agree();
}

void TaskQueue::cancel() {
  state_->cancelled = true;
  starpu_mpi_wait_for_all(MPI_COMM_WORLD);
}

const std::vector<WorkerLog>& TaskQueue::logs() const { return state_->logs; }

void TaskQueue::agree() {
  try {
    engine_.spill().check();
  } catch (const Error&) {
    state_->fail(std::current_exception());
  }
  std::unique_lock lock(state_->mutex);
  const std::exception_ptr failure = state_->failure;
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
