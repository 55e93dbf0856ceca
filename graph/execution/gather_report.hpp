#pragma once

#include "tilewave/core/runtime/task_queue.hpp"
#include "tilewave/graph/report.hpp"

namespace tilewave::detail {

/// Unlike `getrusage`, this leaves out what a parent process held before it started this one.
Index peak_resident_bytes();

/// Adds the figures of all ranks' workers to the report, on every rank.
void gather_report(const TaskQueue& queue, Index spilled_bytes, Engine& engine, Report& report);

}  // namespace tilewave::detail
