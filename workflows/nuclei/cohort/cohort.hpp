#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave {

struct CohortSlide {
  std::filesystem::path input;
  std::filesystem::path directory;  ///< For its results, unless another command takes it first.
  std::optional<int> scene;         ///< If the file has several.
  /// These come from a list.
  std::optional<double> mpp;
  std::filesystem::path roi;
  std::vector<std::pair<std::string, std::string>> columns;
  std::filesystem::path labels;
};

/// An input that gets no results.
struct UnusedInput {
  enum class Kind { failed, subfolder, passed_over };

  std::filesystem::path input;
  Kind kind = Kind::failed;
  std::string reason;
  std::filesystem::path source;  ///< The folder or list in which it was found, if any.
  std::optional<int> scene;
};

struct Cohort {
  std::filesystem::path directory;
  std::vector<CohortSlide> slides;
  std::vector<UnusedInput> unused;
  std::vector<std::filesystem::path> sources;  ///< The folders and lists that were looked through.
};

struct CohortOptions {
  bool recursive = false;    ///< Takes the slides in a folder's subfolders too.
  std::optional<int> scene;  ///< Only this one of each file, in place of all.
};

/// Takes each file once, and each of its scenes; of a folder the slides and pictures that lie
/// directly in it; and of a `.txt`, `.csv`, `.tsv`, `.list` or `.lst` file those that it lists. A
/// slide's directory has its name. Where a slide of other content has that, now or from an earlier
/// run, "-2" or a higher number follows.
Cohort find_cohort(Runtime& runtime, const std::vector<std::filesystem::path>& inputs,
                   const std::filesystem::path& directory, const CohortOptions& options = {});

struct SlideOutcome {
  CohortSlide slide;
  std::optional<NucleiResult> result;
  std::string error;  ///< If there is no result.
};

/// Analyses every slide, and writes their signatures to `summary.csv`. One that fails does not stop
/// the others, and goes to `failures.csv` with the unused inputs; returns how many failed. Large
/// slides take turns on all ranks, and the others come from one queue. `tell` hears of each on one
/// of the ranks that did it, and never of two at once.
Index analyse_cohort(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options = {},
                     const std::function<void(const SlideOutcome&)>& tell = {});

/// What that would take on so many ranks like this one. `tell` hears of the slides that fail.
Forecast forecast_cohort(Runtime& runtime, const Cohort& cohort, int ranks,
                         const NucleiOptions& options = {},
                         const std::function<void(const SlideOutcome&)>& tell = {});

}  // namespace tilewave
