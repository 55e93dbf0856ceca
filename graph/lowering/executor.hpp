#pragma once

#include "tilewave/graph/planner/settings.hpp"
#include "tilewave/graph/report.hpp"

namespace tilewave::detail {

/// Runs a plan, phase by phase. `progress` may be null.
Report execute(const Plan& plan, const Settings& settings, Engine& engine,
               const RunOptions& options, bool measures_speeds);

}  // namespace tilewave::detail
