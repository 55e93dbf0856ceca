#pragma once

#include "tilewave/graph/runtime.hpp"
#include "tilewave/workflows/nuclei/costs.hpp"
#include "tilewave/workflows/nuclei/morphological.hpp"

namespace tilewave {

/// `report.json` is always written.
struct NucleiOutputs {
  bool table = true;
  bool geojson = true;
  bool labels = false;
  bool mask = false;
  bool overlay = true;
};

/// The name of each file that `analyse_nuclei` can write, and whether these outputs include it.
std::map<std::string, bool> nuclei_files(const NucleiOutputs& outputs);

struct NucleiOptions {
  /// The input's micrometres per pixel, in place of what the file says.
  std::optional<double> mpp;
  bool tissue_mask = true;
  MorphologicalRecipe recipe;
  NucleiOutputs outputs;
  RunOptions run;
  /// If not empty, the graph is drawn there before it runs.
  std::filesystem::path dot_file;
  /// Unless `run` has a map of its own.
  CostFunction cost = cost_by_content;
};

struct NucleiResult {
  Index nuclei = 0;
  Report report;
  std::string report_json;  ///< As in `report.json`.
};

/// Segments and measures the nuclei of a slide, into files in `directory`, which is created.
NucleiResult analyse_nuclei(Runtime& runtime, const std::filesystem::path& slide,
                            const std::filesystem::path& directory,
                            const NucleiOptions& options = {});

}  // namespace tilewave
