#pragma once

#include "tilewave/core/runtime/task_queue.hpp"
#include "tilewave/graph/report.hpp"

namespace tilewave::detail {

/// Adds the figures of all ranks' workers to the report, on every rank.
void gather_report(const TaskQueue& queue, Index spilled_bytes, Engine& engine, Report& report);

}  // namespace tilewave::detail
