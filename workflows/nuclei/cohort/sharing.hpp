#pragma once

#include "tilewave/workflows/nuclei/cohort/cohort.hpp"

namespace tilewave::detail {

/// With what a list says of the slide. `--mpp` overrides that too.
NucleiOptions for_slide(NucleiOptions options, const CohortSlide& slide);

/// A pixel of many channels counts as several. None for a slide that is finished, or will fail at
/// once.
Index pixels_to_do(const CohortSlide& slide, const NucleiOptions& options);

enum class Sharing { all_ranks, one_rank, side_by_side };

/// How each slide of a cohort is worked on. All ranks make one together.
class CohortSharing {
 public:
  CohortSharing(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options, int ranks);

  Sharing of(Index slide) const;
  double cost(Index slide) const { return costs_[slide]; }
  double total_cost() const { return total_; }
  /// How many slides a rank has side by side. It is one more than its workers, since a slide's own
  /// thread has work to do too.
  int at_once() const { return workers_ + 1; }
  /// What the others need beside it, if they are as large.
  Index bytes_beside(Index slide) const;

 private:
  int ranks_;
  int workers_;
  double most_pixels_side_by_side_ = 0;
  std::vector<double> costs_;
  double total_ = 0;
};

}  // namespace tilewave::detail
