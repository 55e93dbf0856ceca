#pragma once

#include "tilewave/workflows/nuclei/options.hpp"

namespace tilewave {

/// The names of the files that `analyse_nuclei` writes for so many nuclei.
std::vector<std::string> nuclei_files(const NucleiOutputs& outputs, Index nuclei);

struct NucleiResult {
  Index nuclei = 0;
  bool was_finished = false;  ///< By an earlier run, so that `report` is empty.
  Report report;
  std::string report_json;  ///< As in `report.json`.
  std::vector<std::string> warnings;
  std::filesystem::path directory;  ///< Where its files are.
  /// Where those of an earlier run were moved, if they no longer matched.
  std::filesystem::path earlier_results;
};

/// Segments and measures the nuclei of a slide, into files in `directory`, which is created.
NucleiResult analyse_nuclei(Runtime& runtime, const std::filesystem::path& slide,
                            const std::filesystem::path& directory,
                            const NucleiOptions& options = {});

}  // namespace tilewave
