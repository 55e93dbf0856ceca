#pragma once

#include <vector_types.h>

#include <functional>

namespace emulator {

constexpr int multiprocessors = 3;

/// Runs the blocks in random order. Those that pause for others are interleaved.
void run_grid(dim3 blocks, dim3 threads, const std::function<void()>& kernel);

}  // namespace emulator
