#pragma once

#include <deque>

#include "tilewave/schedulers/partition/placement.hpp"

namespace tilewave::detail {

/// What a rank tells the others. Work counts in the estimated seconds of one core.
struct Pace {
  double submitted = 0;  ///< Since the run began.
  double backlog = 0;    ///< Submitted, but not yet done.
  double speed = 1;      ///< Work per second.
};

/// A sweep over the tiles in rounds, in which work moves from slow ranks to fast ones. Every rank
/// follows it alike, since it depends only on what they have told each other.
///
/// A round tops up each rank's backlog to `horizon` seconds. Before that, the rank that would end
/// last gives the end of its part to the one that would end first:
///
///     planned    0 0 0 0 0 1 1 1 1 1      rank 1 turns out to have a quarter of the speed
///     moved      0 0 0 0 0 1 1 0 0 0
///
/// No work is repeated: tiles still get their halos from their neighbours, wherever those are.
class PacedSweep {
 public:
  static constexpr double horizon = 0.75;

  /// It changes the placement's owners as tiles move, and at the end its order. `work` is a first
  /// estimate for all tiles together.
  PacedSweep(Placement& placement, std::span<const double> costs, int ranks, double work);

  bool is_over() const { return visited_.size() == costs_.size(); }
  /// The tiles to visit now, which can no longer move.
  std::vector<Index> next_round(std::span<const Pace> paces);

 private:
  struct Part {
    std::deque<Index> tiles;
    double cost = 0;
  };

  double seconds_of(double cost, const Pace& pace) const {
    return cost * work_per_cost_ / pace.speed;
  }
  void even_out(std::span<const Pace> paces);
  void move_tiles(Index from, Index to, std::span<const Pace> paces, std::vector<double>& ends);

  Placement& placement_;
  std::span<const double> costs_;
  std::vector<Part> parts_;
  std::vector<Index> visited_;
  double visited_cost_ = 0;
  double submitted_before_ = 0;
  double work_per_cost_ = 0;
};

}  // namespace tilewave::detail
