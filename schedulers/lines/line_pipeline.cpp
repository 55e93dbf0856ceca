#include <queue>
#include <tuple>

#include "tilewave/schedulers/lines/line_plans.hpp"

namespace tilewave::detail {
namespace {

using Stage = Pipeline::Stage;

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

double seconds_of(const LineWork& work, const Stage& stage) {
  return work.seconds_per_pixel * static_cast<double>(work.grid.box(stage.tile).size().pixels()) *
         (stage.is_backward ? 1 : LineWork::forward_share);
}

/// The stage in which the lines arrive at a tile on their way forward.
Stage arrival(const LineWork& work, Index tile, int axis) {
  return {tile, axis, !work.grid.neighbour(tile, work.axes[axis], 1)};
}

/// All axes take their turn at a tile, so it is loaded only twice if it has been spilled.
Pipeline on_one_rank(const LineWork& work) {
  Pipeline pipeline;
  const Index tiles = work.grid.count();
  for (Index turn = 0; turn < 2 * tiles; ++turn) {
    const bool is_backward = turn >= tiles;
    const Index tile = is_backward ? 2 * tiles - 1 - turn : turn;
    for (int axis = 0; axis < std::ssize(work.axes); ++axis) {
      if (!is_backward && arrival(work, tile, axis).is_backward) continue;
      pipeline.stages.push_back({tile, axis, is_backward});
      pipeline.seconds +=
          seconds_of(work, pipeline.stages.back()) / static_cast<double>(work.workers);
    }
  }
  return pipeline;
}

/// Plays the run through. A chain is the stages of one row of tiles along one axis, there and back.
/// A free worker takes the earliest chain that is ready, so that the next rank soon gets work.
class ListSchedule {
 public:
  explicit ListSchedule(const LineWork& work)
      : work_(work), ready_(work.ranks), idle_(work.ranks, work.workers) {
    std::vector<std::pair<Index, Stage>> starts;
    for (int axis = 0; axis < std::ssize(work.axes); ++axis) {
      Index row = 0;
      for (Index tile = 0; tile < work.grid.count(); ++tile) {
        if (work.grid.neighbour(tile, work.axes[axis], -1)) continue;
        starts.emplace_back(row++, arrival(work, tile, axis));
      }
    }
    std::stable_sort(starts.begin(), starts.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& [row, stage] : starts) {
      events_.emplace(0, std::ssize(chains_), false);
      chains_.push_back(stage);
    }
  }

  Pipeline play() {
    while (!events_.empty()) {
      const auto [now, chain, has_ended] = events_.top();
      events_.pop();
      const int rank = work_.owner[chains_[chain].tile];
      if (has_ended) {
        ++idle_[rank];
        advance(chain, now);
      } else {
        ready_[rank].push(chain);
      }
      start_work(rank, now);
      pipeline_.seconds = now;
    }
    return std::move(pipeline_);
  }

 private:
  void start_work(int rank, double now) {
    for (; idle_[rank] > 0 && !ready_[rank].empty(); ready_[rank].pop()) {
      const Index chain = ready_[rank].top();
      --idle_[rank];
      pipeline_.stages.push_back(chains_[chain]);
      events_.emplace(now + seconds_of(work_, chains_[chain]), chain, true);
    }
  }

  void advance(Index chain, double now) {
    const Stage done = chains_[chain];
    const Axis axis = work_.axes[done.axis];
    const auto next = work_.grid.neighbour(done.tile, axis, done.is_backward ? -1 : 1);
    if (!next) return;
    chains_[chain] =
        done.is_backward ? Stage{*next, done.axis, true} : arrival(work_, *next, done.axis);
    if (work_.owner[*next] == work_.owner[done.tile]) {
      ready_[work_.owner[*next]].push(chain);
      return;
    }
    const Size size = work_.grid.box(*next).size();
    const Index bytes = size.pixels() / size.*extent_along(axis) * work_.carry_bytes;
    events_.emplace(now + work_.link.seconds(static_cast<double>(bytes)), chain, false);
  }

  const LineWork& work_;
  std::vector<Stage> chains_;  ///< The current stage of each.
  /// A time, a chain, and whether its stage ends then or becomes ready.
  LeastFirst<std::tuple<double, Index, bool>> events_;
  std::vector<LeastFirst<Index>> ready_;
  std::vector<Index> idle_;
  Pipeline pipeline_;
};

}  // namespace

Pipeline plan_pipeline(const LineWork& work) {
  return work.ranks == 1 ? on_one_rank(work) : ListSchedule(work).play();
}

}  // namespace tilewave::detail
