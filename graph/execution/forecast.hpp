#pragma once

#include "tilewave/graph/planner/settings.hpp"
#include "tilewave/graph/report.hpp"
#include "tilewave/schedulers/models/performance_models.hpp"

namespace tilewave::detail {

/// See `Runtime::forecast`. It lowers the plan, but submits no task and opens no output.
Forecast forecast(const Plan& plan, const RunOptions& options, int ranks, Engine& engine,
                  PerformanceModels& models);

}  // namespace tilewave::detail
