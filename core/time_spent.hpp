#pragma once

#include "tilewave/core/geometry.hpp"

namespace tilewave {

struct TimeSpent {
  Index tasks = 0;
  double seconds = 0;
  Index gpu_tasks = 0;  ///< Those of the tasks that ran on a GPU.

  TimeSpent& operator+=(const TimeSpent& other) {
    tasks += other.tasks;
    seconds += other.seconds;
    gpu_tasks += other.gpu_tasks;
    return *this;
  }
};

}  // namespace tilewave
