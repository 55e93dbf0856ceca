#pragma once

#include "tilewave/workflows/nuclei/cohort/cohort.hpp"

namespace tilewave::detail {

/// Writes `failures.csv`: the cohort's unused inputs, and those of earlier commands that it has not
/// tried again. Without any, there is no such file.
void write_failures(const Cohort& cohort);

struct Failure {
  std::string path;
  std::string reason;
};

/// The inputs that have failed, by that table.
std::vector<Failure> read_failures(const std::filesystem::path& directory);

}  // namespace tilewave::detail
