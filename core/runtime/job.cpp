#include "tilewave/core/runtime/job.hpp"

#include <chrono>

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/core/runtime/memory/byte_interface.hpp"
#include "tilewave/core/runtime/memory/spill.hpp"

namespace tilewave::detail {
namespace {

bool has_variable_size(starpu_data_handle_t handle) {
  return starpu_data_get_interface_id(handle) != STARPU_VECTOR_INTERFACE_ID;
}

class RunningTask final : public TaskContext {
 public:
  RunningTask(void** buffers, const Processor& processor, WorkerLog& log)
      : task_(starpu_task_get_current()), buffers_(buffers), processor_(processor), log_(log) {}

  const char* codelet() const { return task_->cl->name; }
  /// Another rank has failed if it sends a datum without bytes; this one will soon be told.
  bool lacks_an_input() const {
    for (int place = 0; place < static_cast<int>(STARPU_TASK_GET_NBUFFERS(task_)); ++place) {
      if (STARPU_TASK_GET_MODE(task_, place) == STARPU_R && bytes(Input{place}).empty())
        return true;
    }
    return false;
  }
  Index total_bytes() const {
    Index total = 0;
    for (int place = 0; place < static_cast<int>(STARPU_TASK_GET_NBUFFERS(task_)); ++place)
      total += std::ssize(bytes(Output{place}));
    return total;
  }
  ConstBytes bytes(Input input) const override {
    return input == Input::none ? Bytes{} : bytes(Output{static_cast<int>(input)});
  }
  Bytes bytes(Output output) const override {
    void* buffer = buffers_[static_cast<int>(output)];
    if (has_variable_size(handle(output))) return byte_interface::contents(buffer);
    const auto& vector = *static_cast<starpu_vector_interface*>(buffer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU gives addresses as integers.
    return {reinterpret_cast<std::byte*>(vector.ptr), vector.nx * vector.elemsize};
  }
  Bytes resize(Output output, Index size) override {
    const int place = static_cast<int>(output);
    return byte_interface::resize(handle(output), buffers_[place],
                                  starpu_task_get_current_data_node(place), size);
  }
  const Processor& processor() const override { return processor_; }
  void count(const std::string& counter, Index amount) override {
    log_.counters[counter] += amount;
  }

 private:
  starpu_data_handle_t handle(Output output) const {
    return STARPU_TASK_GET_HANDLE(task_, static_cast<int>(output));
  }

  starpu_task* task_;
  void** buffers_;
  const Processor& processor_;
  WorkerLog& log_;
};

void execute(Job& job, void** buffers, Gpu* gpu) noexcept {
  JobBoard& board = *job.board;
  if (board.cancelled) return;
  try {
    const int worker = starpu_worker_get_id();
    const Processor processor{board.scratch[worker], gpu};
    const Processor::Scope scope(processor);
    RunningTask task(buffers, processor, board.logs[worker]);
    if (task.lacks_an_input() || Spill::has_lost_data()) {
      board.cancelled = true;
      return;
    }
    job.estimated_microseconds = estimated_microseconds_of(starpu_task_get_current());
    job.body(task);
    job.codelet = task.codelet();
    job.bytes = task.total_bytes();
  } catch (...) {
    board.fail(std::current_exception());
  }
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// For a job that has just ended.
void record(Job& job, double seconds) noexcept try {
  job.seconds = seconds;
  if (job.codelet == nullptr) return;
  const int worker = starpu_worker_get_id();
  starpu_perfmodel_arch* kind = starpu_worker_get_perf_archtype(worker, STARPU_NMAX_SCHED_CTXS);
  const double predicted = job.model->expected(kind, job.estimated_microseconds) / 1e6;
  if (job.board->learns) job.model->record(kind, job.estimated_microseconds, seconds * 1e6);

  WorkerLog& log = job.board->logs[worker];
  const bool on_gpu = starpu_worker_get_type(worker) == STARPU_CUDA_WORKER;
  log.codelets[job.codelet] += {1, seconds, on_gpu ? 1 : 0, predicted, job.bytes};
  log.estimated_seconds += job.estimated_microseconds / 1e6;
  const double percent = std::ceil(100 * std::abs(predicted - seconds) / std::max(seconds, 1e-9));
  ++log.errors.at(static_cast<std::size_t>(std::min<double>(percent, WorkerLog::most_percent)));
  if (!job.board->keeps_events) return;
  // A GPU's end is noticed a little late, which must not make its tasks overlap.
  const double earliest =
      log.events.empty() ? 0 : log.events.back().start + log.events.back().seconds;
  log.events.push_back({job.codelet, std::max(earliest, seconds_since(job.board->start) - seconds),
                        seconds, job.where});
} catch (...) {
  job.board->fail(std::current_exception());
}

void finish(Job* job) {
  JobBoard& board = *job->board;
  const int batch = job->batch;
  const double estimate = job->estimate.nanoseconds;
  const double seconds = job->seconds;
  delete job;
  const std::lock_guard lock(board.mutex);
  board.done_nanoseconds += estimate;
  const bool is_core = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CPU_WORKER;
  board.busy_seconds.at(is_core ? 0 : 1) += seconds;
  if (--board.unfinished.at(batch) == 0) board.batch_done.notify_all();
}

/// StarPU calls this on the worker's thread, once the stream has got through the job's kernels.
void finish_on_cuda(void* argument) noexcept {
  auto* job = static_cast<Job*>(argument);
  try {
    if (job->timer)
      record(*job, job->board->gpus[starpu_worker_get_id()]->read_seconds(*job->timer));
  } catch (...) {
    job->board->fail(std::current_exception());
  }
  finish(job);
}

}  // namespace

double estimated_microseconds_of(starpu_task* task) {
  std::size_t bytes = 0;
  for (unsigned place = 0; place < STARPU_TASK_GET_NBUFFERS(task); ++place) {
    starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, place);
    if (STARPU_TASK_GET_MODE(task, place) == STARPU_R && has_variable_size(handle)) {
      bytes += starpu_data_get_size(handle);
    }
  }
  return static_cast<Job*>(task->cl_arg)->estimate.microseconds(static_cast<double>(bytes));
}

void run_on_cpu(void** buffers, void* argument) noexcept {
  auto* job = static_cast<Job*>(argument);
  const auto start = std::chrono::steady_clock::now();
  execute(*job, buffers, nullptr);
  record(*job, seconds_since(start));
  finish(job);
}

void run_on_cuda(void** buffers, void* argument) noexcept {
  auto* job = static_cast<Job*>(argument);
  starpu_task* task = starpu_task_get_current();
  task->callback_func = finish_on_cuda;
  task->callback_arg = job;
  task->callback_arg_free = 0;
  try {
    std::unique_ptr<GpuWorker>& gpu = job->board->gpus[starpu_worker_get_id()];
    if constexpr (built_with_cuda) {
      if (!gpu) gpu = make_cuda_worker();
    }
    job->timer = gpu->start_timer();
    execute(*job, buffers, gpu.get());
    gpu->stop_timer(*job->timer);
  } catch (...) {
    job->board->fail(std::current_exception());
  }
}

}  // namespace tilewave::detail
