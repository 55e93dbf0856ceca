#pragma once

#include <cmath>

namespace tilewave::detail {

/// A task's estimated time on one core, from which its performance model starts.
struct TimeEstimate {
  double nanoseconds = 0;
  /// Added for each byte of its inputs of variable size, which is known once it is ready to run.
  double nanoseconds_per_byte = 0;

  double microseconds(double variable_bytes) const {
    constexpr double least = 5;
    return least + (nanoseconds + nanoseconds_per_byte * variable_bytes) / 1000;
  }

  /// Estimates of one class share their measurements.
  static int class_of(double microseconds) {
    return static_cast<int>(std::lround(std::log2(microseconds)));
  }
};

}  // namespace tilewave::detail
