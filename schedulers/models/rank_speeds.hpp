#pragma once

#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/core/runtime/job.hpp"
#include "tilewave/schedulers/models/performance_models.hpp"

namespace tilewave::detail {

/// Notes how fast each kind of worker was at the calibration's work, which is the same everywhere.
void record_worker_speeds(const std::vector<WorkerLog>& logs, PerformanceModels& models);

/// The relative speed of every rank, from its workers. Unless all ranks are calibrated, it counts
/// them instead. All ranks call this.
std::vector<double> rank_speeds(Engine& engine, PerformanceModels& models, Devices devices);

}  // namespace tilewave::detail
