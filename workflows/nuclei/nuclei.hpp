#pragma once

#include "tilewave/graph/runtime.hpp"
#include "tilewave/workflows/nuclei/by_stain.hpp"
#include "tilewave/workflows/nuclei/costs.hpp"
#include "tilewave/workflows/nuclei/morphological.hpp"

namespace tilewave {

/// `report.json` is always written.
struct NucleiOutputs {
  bool table = true;
  bool geojson = true;
  bool labels = false;
  bool mask = false;
  bool overlay = true;  ///< And `report.html`.
  /// These two are for the GeoJSON. 0 keeps all nuclei in one file.
  bool gzip = false;
  Index nuclei_per_file = 0;
};

/// The names of the files that `analyse_nuclei` writes for so many nuclei.
std::vector<std::string> nuclei_files(const NucleiOutputs& outputs, Index nuclei);

enum class NucleiMethod { stain, morphological };
enum class Normalisation { none, reinhard, macenko };

struct NucleiOptions {
  /// The input's micrometres per pixel, in place of what the file says.
  std::optional<double> mpp;
  /// Finer input is reduced to this.
  double working_mpp = 0.5;
  bool tissue_mask = true;
  /// Only the nuclei whose centroids lie in these count. The region is in full-resolution pixels.
  /// `roi` is a GeoJSON file, a CSV table of cores, or a directory with one that is named as the
  /// slide. Cores also give `per-core.csv`.
  std::optional<Box> region;
  std::filesystem::path roi;

  Normalisation normalisation = Normalisation::none;
  std::filesystem::path normalisation_target;  ///< An image. Empty for a typical H&E.
  NucleiMethod method = NucleiMethod::stain;
  StainRecipe stain;
  MorphologicalRecipe morphological;
  /// Its second stain counts for the segmentation too.
  MeasureOptions measure;

  NucleiOutputs outputs;
  /// Does nothing if the directory has these outputs, of the same input and parameters.
  bool resume = false;
  RunOptions run;
  /// If not empty, the graph is drawn there before it runs.
  std::filesystem::path dot_file;
  /// Unless `run` has a map of its own.
  CostFunction cost = cost_by_content;
};

/// Throws the `UsageError` that any slide would, without reading a file.
void check_options(const NucleiOptions& options);

struct NucleiResult {
  Index nuclei = 0;
  bool was_finished = false;  ///< By an earlier run, so that `report` is empty.
  Report report;
  std::string report_json;  ///< As in `report.json`.
};

/// Segments and measures the nuclei of a slide, into files in `directory`, which is created.
NucleiResult analyse_nuclei(Runtime& runtime, const std::filesystem::path& slide,
                            const std::filesystem::path& directory,
                            const NucleiOptions& options = {});

}  // namespace tilewave
