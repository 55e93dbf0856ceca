#include <fmt/core.h>
#include <starpu.h>

#include <functional>

#include "tilewave/core/cuda/check.hpp"
#include "tilewave/core/cuda/move_pixels.hpp"
#include "tilewave/core/runtime/gpu_worker.hpp"

namespace tilewave::detail {
namespace {

using cuda::check;

class CudaWorker final : public GpuWorker {
 public:
  CudaWorker() = default;
  CudaWorker(const CudaWorker&) = delete;
  CudaWorker& operator=(const CudaWorker&) = delete;

  ~CudaWorker() override {
    for (const Block& block : blocks_) {
      starpu_free_on_node_flags(node_, block.address, block.size, outside_budget);
    }
    for (const Timer& timer : timers_) {
      for (CUevent_st* event : {timer.start, timer.stop}) {
        if (event == nullptr) continue;
        const cudaError_t status = cudaEventDestroy(event);
        if (status != cudaSuccess) STARPU_CUDA_REPORT_ERROR(status);
      }
    }
  }

  CUstream_st* stream() const override { return stream_; }
  int multiprocessors() const override {
    return starpu_cuda_get_device_properties(worker_)->multiProcessorCount;
  }

  void copy_pixels(std::span<const PixelCopy> copies) override { cuda::copy_pixels(copies, *this); }
  void fill_pixels(const View& view, std::span<const Box> boxes, const Pixel& value) override {
    cuda::fill_pixels(view, boxes, value, *this);
  }

  int start_timer() override {
    auto timer = std::find_if(timers_.begin(), timers_.end(), std::mem_fn(&Timer::is_free));
    if (timer == timers_.end()) {
      timer = timers_.emplace(timer);
      check(cudaEventCreateWithFlags(&timer->start, cudaEventDefault), "make an event");
      check(cudaEventCreateWithFlags(&timer->stop, cudaEventDefault), "make an event");
    }
    check(cudaEventRecord(timer->start, stream_), "record an event");
    timer->is_free = false;
    return running_ = static_cast<int>(timer - timers_.begin());
  }

  void stop_timer(int timer) override {
    check(cudaEventRecord(timers_[timer].stop, stream_), "record an event");
  }

  double read_seconds(int timer) override {
    timers_[timer].is_free = true;
    timers_[timer].uploads.clear();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, timers_[timer].start, timers_[timer].stop),
          "time a task");
    return milliseconds / 1000.0;
  }

 private:
  /// StarPU cannot evict scratch memory, so counting it could starve the tiles for ever.
  static constexpr int outside_budget = 0;
  /// Smaller ones would be cut from chunks that StarPU does count.
  static constexpr Index smallest_block = Index{8} << 20;

  struct Block {
    std::uintptr_t address;
    Index size;
  };
  struct Timer {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    bool is_free = false;
    std::vector<std::vector<std::byte>> uploads;  ///< Of its task.
  };

  /// `used_` counts through the blocks as if they were one. None is freed while kernels may run,
  /// and each new one at least doubles the room, so that allocations soon cease.
  std::byte* take(Index bytes) override {
    const Index size = round_up(bytes, 256);
    Index start = 0;
    for (std::size_t index = 0;; start += blocks_[index++].size) {
      if (index == blocks_.size()) add_block(std::max({size, start, smallest_block}));
      const Index offset = std::max<Index>(used_ - start, 0);
      if (offset + size > blocks_[index].size) continue;
      used_ = start + offset + size;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU gives addresses as integers.
      return reinterpret_cast<std::byte*>(blocks_[index].address + offset);
    }
  }

  void add_block(Index size) {
    const std::uintptr_t address = starpu_malloc_on_node_flags(node_, size, outside_budget);
    if (address == 0) {
      throw Error(
          fmt::format("the GPU has no room for {} MiB of working memory; choose smaller tiles, or "
                      "leave it more with a lower STARPU_LIMIT_CUDA_MEM",
                      divide_up(size, 1 << 20)));
    }
    blocks_.push_back({address, size});
  }

  void clear(std::span<std::byte> bytes) override {
    if (bytes.empty()) return;
    check(cudaMemsetAsync(bytes.data(), 0, bytes.size(), stream_), "clear memory");
  }

  /// CUDA may read the bytes only later, when the caller's are gone.
  void to_device(std::span<const std::byte> from, std::byte* to) override {
    if (from.empty()) return;
    const auto& staged = timers_[running_].uploads.emplace_back(from.begin(), from.end());
    check(cudaMemcpyAsync(to, staged.data(), from.size(), cudaMemcpyHostToDevice, stream_),
          "receive data");
  }

  void to_host(const std::byte* from, std::span<std::byte> to) override {
    if (to.empty()) return;
    check(cudaMemcpyAsync(to.data(), from, to.size(), cudaMemcpyDeviceToHost, stream_),
          "send data");
    check(cudaStreamSynchronize(stream_), "finish a kernel");
  }

  const int worker_ = starpu_worker_get_id();
  const unsigned node_ = starpu_worker_get_memory_node(worker_);
  CUstream_st* const stream_ = starpu_cuda_get_local_stream();
  std::vector<Block> blocks_;
  std::vector<Timer> timers_;
  int running_ = 0;  ///< The timer of the task that is being launched.
};

}  // namespace

std::unique_ptr<GpuWorker> make_cuda_worker() { return std::make_unique<CudaWorker>(); }

}  // namespace tilewave::detail
