#pragma once

#include "tilewave/workflows/cores/cores.hpp"
#include "tilewave/workflows/nuclei/cohort.hpp"

namespace tilewave::detail {

/// Writes a row for each slide that is done. Rows follow for the directory's other slides, if they
/// were done by the same parameters, so that a cohort can be run in several commands.
void write_summary(const Cohort& cohort, const std::vector<bool>& is_done);

/// CSV with a row for each core, from the summary of its nuclei.
std::string per_core_table(const std::vector<Core>& cores,
                           const std::vector<TableSummary>& summaries);

}  // namespace tilewave::detail
