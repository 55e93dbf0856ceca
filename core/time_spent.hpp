#pragma once

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

struct TimeSpent {
  Index tasks = 0;
  double seconds = 0;
  Index gpu_tasks = 0;           ///< Those of the tasks that ran on a GPU.
  double predicted_seconds = 0;  ///< By the performance models.
  Index bytes = 0;               ///< Of the data that the tasks were given, to read or to write.

  TimeSpent& operator+=(const TimeSpent& other) {
    tasks += other.tasks;
    seconds += other.seconds;
    gpu_tasks += other.gpu_tasks;
    predicted_seconds += other.predicted_seconds;
    bytes += other.bytes;
    return *this;
  }
};

}  // namespace tilewave
