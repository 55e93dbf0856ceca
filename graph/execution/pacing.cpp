#include "tilewave/graph/execution/pacing.hpp"

#include <numeric>
#include <thread>

#include "tilewave/schedulers/balance/paced_sweep.hpp"

namespace tilewave::detail {
namespace {

/// Follows this rank's speed over its last few busy seconds.
class PaceMeter {
 public:
  PaceMeter(TaskQueue& queue, double expected_speed)
      : queue_(queue), last_(queue.throughput()), done_(busy_ * expected_speed) {}

  Pace read() {
    constexpr double memory_seconds = 3;
    const Throughput now = queue_.throughput();
    const double busy = now.busy_seconds - last_.busy_seconds;
    const double kept = std::exp(-busy / memory_seconds);
    done_ = done_ * kept + now.done - last_.done;
    busy_ = busy_ * kept + busy;
    last_ = now;
    return {now.submitted, now.submitted - now.done, std::max(1e-6, done_ / busy_)};
  }

  /// Once it needs more work, or else soon, since another rank may.
  Pace read_when_due() {
    constexpr int looks = 10;
    for (int look = 0;; ++look) {
      const Pace pace = read();
      if (look == looks || pace.backlog / pace.speed < PacedSweep::horizon / 2) return pace;
      std::this_thread::sleep_for(std::chrono::duration<double>(PacedSweep::horizon / 4 / looks));
    }
  }

 private:
  TaskQueue& queue_;
  Throughput last_;
  double busy_ = 0.1;  ///< At first, what the expected speed counts for.
  double done_;
};

}  // namespace

void sweep_tiles(RunContext& run, const TileGrid& grid, double work,
                 const std::function<void(Index)>& visit) {
  Placement& placement = run.placement(grid);
  Ranks& ranks = run.ranks();
  if (!run.settings.moves_work || ranks.count() == 1 ||
      work < PacedSweep::horizon * std::reduce(run.speeds().begin(), run.speeds().end())) {
    for (const Index tile : placement.order) {
      placement.is_fixed[tile] = true;
      visit(tile);
    }
    return;
  }
  const std::vector<int> planned = placement.owner;
  PacedSweep sweep(placement, run.costs(grid), ranks.count(), work);
  PaceMeter meter(run.queue, run.speeds()[ranks.rank()]);
  while (!sweep.is_over()) {
    for (const Index tile : sweep.next_round(ranks.poll(meter.read_when_due()))) visit(tile);
  }
  for (Index tile = 0; tile < grid.count(); ++tile)
    run.report.tiles_moved += placement.owner[tile] != planned[tile] ? 1 : 0;
}

}  // namespace tilewave::detail
