#pragma once

#include "tilewave/graph/planner/settings.hpp"
#include "tilewave/graph/report.hpp"
#include "tilewave/schedulers/models/performance_models.hpp"

namespace tilewave::detail {

/// Runs a plan, phase by phase. `progress` may be null.
Report execute(const Plan& plan, const Settings& settings, Engine& engine,
               PerformanceModels& models, const RunOptions& options, bool measures_speeds);

}  // namespace tilewave::detail
