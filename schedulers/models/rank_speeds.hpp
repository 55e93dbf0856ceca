#pragma once

#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/core/runtime/job.hpp"
#include "tilewave/schedulers/models/performance_models.hpp"

namespace tilewave::detail {

/// Notes how fast each kind of worker was at the calibration's work, which is the same everywhere.
void record_worker_speeds(const std::vector<WorkerLog>& logs, PerformanceModels& models);

struct RankSpeeds {
  /// In cores that take just the estimated times. They are measured if no rank is uncalibrated,
  /// and else counted.
  std::vector<double> values;
  Index uncalibrated = 0;
};

/// All ranks call this.
RankSpeeds rank_speeds(Engine& engine, PerformanceModels& models, Devices devices);

/// This rank's cores, and some more for each GPU.
double counted_speed(const Engine& engine, Devices devices);

}  // namespace tilewave::detail
