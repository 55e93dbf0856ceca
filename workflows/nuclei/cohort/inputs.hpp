#pragma once

#include "tilewave/workflows/nuclei/cohort/cohort.hpp"

namespace tilewave::detail {

/// What files, folders and lists stand for. The slides have no directories yet.
Cohort gather_inputs(const std::vector<std::filesystem::path>& inputs,
                     const std::filesystem::path& directory, const CohortOptions& options);

}  // namespace tilewave::detail
