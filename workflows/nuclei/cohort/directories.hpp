#pragma once

#include "tilewave/workflows/nuclei/cohort/cohort.hpp"

namespace tilewave::detail {

/// Gives each slide the directory that it has from an earlier run, or else a free one. Names that
/// differ only in case are one, as on some file systems.
void assign_directories(Cohort& cohort);

/// The name itself for 1, and then "name-2" and so on.
std::string numbered(const std::string& name, Index number);

}  // namespace tilewave::detail
