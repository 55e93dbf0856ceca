#pragma once

#include "tilewave/workflows/cores/cores.hpp"
#include "tilewave/workflows/nuclei/cohort/cohort.hpp"

namespace tilewave::detail {

/// Writes a row for each of these directories of slides, and then for all others in the cohort's.
void write_summary(const std::filesystem::path& directory,
                   const std::vector<std::filesystem::path>& slides);

/// CSV with a row for each core, from the summary of its nuclei.
std::string per_core_table(const std::vector<Core>& cores,
                           const std::vector<TableSummary>& summaries);

}  // namespace tilewave::detail
