#pragma once

#include <cstdint>

#include "event.hpp"

/// What one rank does, in order. Its file is a series of lines, each followed by its operands.
namespace script {

struct Line {
  Action action = Action::task;
  /// Of the submitting thread, since the line before.
  double planning_seconds = 0;
  std::int64_t bytes = 0;  ///< Of a sum or a broadcast, or what a task writes to the disk.

  int rank = 0;
  int operands = 0;
  bool has_cuda = false;
  double seconds = 0;
  /// What a calibrated model would say: the estimate, scaled to the mean of its kind of task.
  double expected_seconds = 0;
};

struct Operand {
  std::int64_t tag = 0;
  std::int64_t bytes = 0;
  int owner = 0;
  bool is_read = false;
  bool is_written = false;
};

}  // namespace script
