#include "tilewave/core/runtime/job.hpp"

#include <chrono>

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/core/runtime/byte_interface.hpp"
#include "tilewave/core/runtime/spill.hpp"

namespace tilewave::detail {
namespace {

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

/// Returns where the job's time is to be added, or null if it was not run.
TimeSpent* execute(const Job& job, void** buffers, Gpu* gpu) noexcept {
  JobBoard& board = *job.board;
  if (board.cancelled) return nullptr;
  try {
    const int worker = starpu_worker_get_id();
    const Processor processor{board.scratch[worker], gpu};
    const Processor::Scope scope(processor);
    RunningTask task(buffers, processor, board.logs[worker]);
    if (task.lacks_an_input() || Spill::has_lost_data()) {
      board.cancelled = true;
      return nullptr;
    }
    job.body(task);
    return &board.logs[worker].codelets[task.codelet()];
  } catch (...) {
    board.fail(std::current_exception());
    return nullptr;
  }
}

void finish(Job* job) {
  JobBoard& board = *job->board;
  const int window = job->window;
  delete job;
  const std::lock_guard lock(board.mutex);
  if (--board.unfinished.at(window) == 0) board.window_done.notify_all();
}

/// StarPU calls this on the worker's thread, once the stream has got through the job's kernels.
void finish_on_cuda(void* argument) noexcept {
  auto* job = static_cast<Job*>(argument);
  try {
    if (job->timer) {
      const double seconds = job->board->gpus[starpu_worker_get_id()]->read_seconds(*job->timer);
      if (job->time != nullptr) *job->time += {.tasks = 1, .seconds = seconds, .gpu_tasks = 1};
    }
  } catch (...) {
    job->board->fail(std::current_exception());
  }
  finish(job);
}

}  // namespace

void run_on_cpu(void** buffers, void* argument) noexcept {
  using Clock = std::chrono::steady_clock;
  auto* job = static_cast<Job*>(argument);
  const Clock::time_point start = Clock::now();
  if (TimeSpent* time = execute(*job, buffers, nullptr)) {
    *time += {1, std::chrono::duration<double>(Clock::now() - start).count()};
  }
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
    job->time = execute(*job, buffers, gpu.get());
    gpu->stop_timer(*job->timer);
  } catch (...) {
    job->board->fail(std::current_exception());
  }
}

}  // namespace tilewave::detail
