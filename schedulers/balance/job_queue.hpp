#pragma once

#include <deque>
#include <span>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// The one queue from which the threads of all ranks take small jobs, the costliest first.
///
/// A job cannot be handed back. So each rank runs fewer at once as the queue gets short, and a slow
/// rank gets none that the others would end sooner without it.
class JobQueue {
 public:
  static constexpr Index none = -1;

  /// Each rank has `threads`. The first job of each is set aside for it, however late it asks.
  JobQueue(std::span<const double> costs, std::span<const double> speeds, int threads);

  /// A thread of the rank has ended a job, or `none`, so many seconds after the start. Returns its
  /// next job. After `none` it must not ask again.
  Index next(int rank, Index ended, double seconds);
  /// No more jobs are given out.
  void close();
  /// Whether every thread has been given `none`.
  bool is_over() const;

 private:
  struct Taker {
    int threads = 0;
    Index first_job = none;
    Index running = 0;
    double running_cost = 0;
    double ended_cost = 0;
    double speed = 0;  ///< In cost per second, once it has ended a job.

    double seconds_with(double cost) const { return (running_cost + cost) / speed; }
  };

  Index choose(Taker& taker);
  bool would_end_last(const Taker& taker, double cost) const;

  std::span<const double> costs_;
  std::deque<Index> waiting_;
  double waiting_cost_ = 0;
  std::vector<Taker> takers_;
};

}  // namespace tilewave::detail
