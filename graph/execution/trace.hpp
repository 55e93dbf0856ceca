#pragma once

#include "tilewave/graph/execution/run_context.hpp"

namespace tilewave::detail {

/// After a barrier, each rank writes its workers' events: a process per rank, a thread per worker.
void write_trace(const OutputFile& file, const std::vector<std::string>& workers, RunContext& run);

}  // namespace tilewave::detail
