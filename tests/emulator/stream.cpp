#include "emulator/stream.hpp"

#include <atomic>

#include "emulator/counts.hpp"
#include "emulator/grid.hpp"
#include "emulator/memory.hpp"
#include "emulator/support.hpp"

std::size_t CUstream_st::add(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(work));
  return done_ + waiting_.size();
}

bool CUstream_st::has_reached(std::size_t position) {
  const std::lock_guard lock(mutex_);
  return done_ >= position || waiting_.empty();
}

void CUstream_st::run_until(std::size_t position) {
  const std::lock_guard lock(mutex_);
  for (; done_ < position && !waiting_.empty(); ++done_) {
    waiting_.front()();
    waiting_.pop_front();
  }
}

namespace emulator {
namespace {

std::mutex streams_mutex;
std::deque<CUstream_st> streams;

}  // namespace

thread_local int current_device = 0;

CUstream_st* make_stream(int device) {
  const std::lock_guard lock(streams_mutex);
  return &streams.emplace_back(device);
}

void finish_streams(int device) {
  const std::lock_guard lock(streams_mutex);
  for (CUstream_st& stream : streams) {
    if (stream.device == device) stream.run_until();
  }
}

cudaError_t launch(const cudaLaunchConfig_t& configuration, const ArgumentWords& words,
                   const std::function<void()>& kernel) {
  const dim3 blocks = configuration.gridDim;
  const dim3 threads = configuration.blockDim;
  const std::size_t per_block = std::size_t{threads.x} * threads.y * threads.z;
  if (per_block == 0 || per_block > 1024 || threads.z > 64 || blocks.x == 0 || blocks.y == 0 ||
      blocks.z == 0 || blocks.x > INT32_MAX || blocks.y > 65535 || blocks.z > 65535) {
    return cudaErrorInvalidConfiguration;
  }
  if (configuration.stream == nullptr) fault("a kernel is launched on the default stream");
  if (configuration.stream->device != current_device) return cudaErrorInvalidResourceHandle;

  static std::atomic<int> until_failure = setting("TILEWAVE_EMULATOR_FAIL_LAUNCH", -1);
  if (--until_failure == 0) return cudaErrorLaunchOutOfResources;
  static std::atomic<int> until_loss = setting("TILEWAVE_EMULATOR_LOSE_LAUNCH", -1);
  if (--until_loss == 0) return cudaSuccess;
  count("launches");
  configuration.stream->add([=, device = current_device] {
    check_addresses(device, words.without_padding);
    const Access access(words.all);
    run_grid(blocks, threads, kernel);
  });
  return cudaSuccess;
}

}  // namespace emulator
