#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave {

struct CohortSlide {
  std::filesystem::path input;
  std::filesystem::path directory;  ///< For its results.
};

struct Cohort {
  std::filesystem::path directory;
  std::vector<CohortSlide> slides;
};

/// Takes each file once; of a folder the slides and pictures that lie directly in it; and of a
/// `.txt`, `.csv`, `.tsv`, `.list` or `.lst` file those that it lists. A slide's directory has its
/// name. Where another file has that, now or from an earlier run, "-2" or a higher number follows.
Cohort find_cohort(Runtime& runtime, const std::vector<std::filesystem::path>& inputs,
                   const std::filesystem::path& directory);

struct SlideOutcome {
  CohortSlide slide;
  std::optional<NucleiResult> result;
  std::string error;  ///< If there is no result.
};

/// Analyses every slide, and writes their signatures to `summary.csv`. One that fails does not stop
/// the others; returns how many did. Large slides take turns on all ranks, and small ones run side
/// by side. `tell` hears of each on one of the ranks that did it, and never of two at once.
Index analyse_cohort(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options = {},
                     const std::function<void(const SlideOutcome&)>& tell = {});

}  // namespace tilewave
