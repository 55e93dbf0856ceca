#pragma once

#include "tilewave/graph/runtime.hpp"
#include "tilewave/workflows/nuclei/methods/by_network.hpp"
#include "tilewave/workflows/nuclei/methods/by_stain.hpp"
#include "tilewave/workflows/nuclei/methods/morphological.hpp"
#include "tilewave/workflows/nuclei/study/options.hpp"
#include "tilewave/workflows/nuclei/survey/costs.hpp"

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
  bool all_geojson_columns = false;  ///< Also those of further features, and of each channel.
  bool parquet = false;
  bool density = false;
  double density_um = 100;  ///< About the size of that map's pixels.
};

/// A channel by its name, or by its index from 0.
class ChannelChoice {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it is written as either.
  ChannelChoice(std::string name) : text_(std::move(name)) {}
  ChannelChoice(int index) : text_(std::to_string(index)) {}
  // NOLINTEND(google-explicit-constructor)

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

enum class NucleiMethod { learned, stain, morphological, labels };
enum class Normalisation { none, reinhard, macenko };

/// As the command line spells them.
std::string name_of(NucleiMethod method);
std::string name_of(SecondStain stain);

/// A member that changes the results also needs its line in `fields.cpp`.
struct NucleiOptions {
  /// The input's micrometres per pixel, in place of what the file says.
  std::optional<double> mpp;
  std::optional<double> default_mpp;  ///< For a file that states none.
  /// From 1. They must be given for a file with several scenes, or several focal planes.
  std::optional<int> scene;
  std::optional<int> plane;
  /// Finer input is reduced to this. The learned method works at its model's pixel size instead.
  double working_mpp = 0.5;
  bool tissue_mask = true;
  /// Only the nuclei whose centroids lie in these count. The region is in full-resolution pixels.
  /// `roi` is a file of annotations, a CSV table of cores, or a directory with one that is named as
  /// the slide. They also give `per-annotation.csv` or `per-core.csv`.
  std::optional<Box> region;
  std::filesystem::path roi;

  Normalisation normalisation = Normalisation::none;
  std::filesystem::path normalisation_target;  ///< An image. Empty for a typical H&E.
  /// By default, the one whose recipe was changed; `stain` if `working_mpp` was; else `learned`.
  std::optional<NucleiMethod> method;
  LearnedRecipe learned;
  StainRecipe stain;
  MorphologicalRecipe morphological;
  /// Another tool's label image of the whole slide, which takes the place of a segmentation; or a
  /// directory with one that is named as the slide.
  std::filesystem::path labels;
  /// By default it is told from the slide, unless `measure` has DAB.
  std::optional<SecondStain> second_stain;
  /// For fluorescence. By default, a slide is that if it has a channel named DAPI or Hoechst.
  std::optional<ChannelChoice> nuclear_channel;
  MeasureOptions measure;
  StudyOptions study;

  NucleiOutputs outputs;
  /// Names and values that pass into `report.json` and `summary.csv`, such as a patient's group.
  std::vector<std::pair<std::string, std::string>> columns;
  /// Does nothing if the directory has these outputs, of the same input and parameters. Of a run
  /// that was killed, it keeps the tiles that were finished.
  bool resume = false;
  RunOptions run;
  /// If not empty, the graph is drawn there before it runs.
  std::filesystem::path dot_file;
  /// Unless `run` has a map of its own.
  CostFunction cost = cost_by_content;
  std::filesystem::path plan;  ///< A file of `SlidePlan::to_json`, for the ranks to follow.

  NucleiMethod chosen_method() const;
  double chosen_mpp() const;
  std::optional<SecondStain> stated_stain() const;
  /// Normalisation and the morphological recipe are for H&E.
  bool suits_dab() const;
  /// With those choices written out. `measure` has DAB wherever a slide may turn out to.
  NucleiOptions settled() const;
};

/// Throws the `UsageError` that any slide would, without reading a file.
void check_options(const NucleiOptions& options);

}  // namespace tilewave
