#pragma once

#include "tilewave/workflows/nuclei/cohort/cohort.hpp"
#include "tilewave/workflows/nuclei/report/identity.hpp"

namespace tilewave::detail {

struct SlideRecord {
  std::filesystem::path directory;
  Json record;
  Json row;                              ///< As in summary.csv.
  std::vector<std::string> own_columns;  ///< Those of the row that come from a list.
};

/// Writes summary.csv, per-class.csv and index.html: for these directories of slides, and then for
/// all others in the cohort's.
void write_summary(const std::filesystem::path& directory,
                   const std::vector<std::filesystem::path>& slides);

}  // namespace tilewave::detail
