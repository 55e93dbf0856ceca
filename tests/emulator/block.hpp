#pragma once

#include <vector_types.h>

#include <functional>

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern constinit thread_local uint3 threadIdx;
extern constinit thread_local uint3 blockIdx;
extern constinit thread_local uint3 blockDim;
extern constinit thread_local uint3 gridDim;
// NOLINTEND(readability-identifier-naming)

/// Runs the threads of a block as fibers, one at a time and in random order.
namespace emulator {

struct SourceLine {
  const char* file;
  int line;
};

/// Returns whether any thread voted for it.
bool barrier(SourceLine where, bool vote);
/// Does nothing at the line that TILEWAVE_EMULATOR_SKIP_BARRIER names, as in "core/a.cu:12".
void plain_barrier(SourceLine where);

/// Where other threads, and after a fence other blocks, may get a turn.
enum class Pause { atomic, fence, sleep };
void pause(Pause kind);

/// Lets other blocks run. It is told whether this one has only slept since the last time.
using GiveWay = std::function<void(bool is_idle)>;

/// Runs the block that `blockIdx` names.
void run_block(const std::function<void()>& kernel, const GiveWay& give_way);

}  // namespace emulator
