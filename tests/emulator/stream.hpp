#pragma once

#include <driver_types.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

/// Work is put off until someone waits for it, so that a missing wait gives a wrong result.
struct CUstream_st {  // NOLINT(readability-identifier-naming): what a cudaStream_t points to.
 public:
  explicit CUstream_st(int on_device) : device(on_device) {}

  /// Returns the position after the work.
  std::size_t add(std::function<void()> work);
  bool has_reached(std::size_t position);
  void run_until(std::size_t position = SIZE_MAX);

  const int device;

 private:
  std::mutex mutex_;
  std::deque<std::function<void()>> waiting_;
  std::size_t done_ = 0;
};

namespace emulator {

extern thread_local int current_device;

/// It lasts as long as the process, since events may still name it.
CUstream_st* make_stream(int device);
void finish_streams(int device);

/// Any of them may be an address.
struct ArgumentWords {
  std::vector<std::uintptr_t> all;
  /// Padding can hold stale addresses. GCC 12 clears the wrong bytes of what follows a large array
  /// of structs, so both are needed, and such an array belongs at the end of an argument.
  std::vector<std::uintptr_t> without_padding;
};
cudaError_t launch(const cudaLaunchConfig_t& configuration, const ArgumentWords& words,
                   const std::function<void()>& kernel);

}  // namespace emulator
