#include "tilewave/schedulers/balance/job_queue.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tilewave::detail {
namespace {

std::deque<Index> highest_first(std::span<const double> values) {
  std::deque<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return values[a] > values[b]; });
  return order;
}

}  // namespace

JobQueue::JobQueue(std::span<const double> costs, std::span<const double> speeds, int threads)
    : costs_(costs), waiting_(highest_first(costs)), takers_(speeds.size(), {threads}) {
  for (const Index rank : highest_first(speeds)) {
    if (waiting_.empty()) break;
    takers_[rank].first_job = waiting_.front();
    waiting_.pop_front();
  }
  for (const Index job : waiting_) waiting_cost_ += costs[job];
}

Index JobQueue::next(int rank, Index ended, double seconds) {
  Taker& taker = takers_[rank];
  if (ended != none) {
    --taker.running;
    taker.running_cost -= costs_[ended];
    taker.ended_cost += costs_[ended];
    taker.speed = taker.ended_cost / std::max(seconds, 1e-9);
  }
  const Index job = taker.first_job != none ? std::exchange(taker.first_job, none) : choose(taker);
  if (job == none) {
    --taker.threads;
  } else {
    ++taker.running;
    taker.running_cost += costs_[job];
  }
  return job;
}

Index JobQueue::choose(Taker& taker) {
  const Index ranks = std::ssize(takers_);
  const Index most_at_once = std::max<Index>(1, std::ssize(waiting_) / (3 * ranks));
  if (waiting_.empty() || (ranks > 1 && taker.running >= most_at_once)) return none;
  for (const auto& place : {waiting_.begin(), waiting_.end() - 1}) {
    const Index job = *place;
    if (would_end_last(taker, costs_[job])) continue;
    waiting_.erase(place);
    waiting_cost_ -= costs_[job];
    return job;
  }
  return none;
}

bool JobQueue::would_end_last(const Taker& taker, double cost) const {
  if (taker.speed == 0) return false;
  double work = waiting_cost_;
  double speed = 0;
  bool has_faster_rival = false;
  for (const Taker& other : takers_) {
    if (&other == &taker || other.threads == 0 || other.speed == 0) continue;
    work += other.running_cost / 2;
    speed += other.speed;
    has_faster_rival = has_faster_rival || other.seconds_with(cost) < taker.seconds_with(cost);
  }
  return has_faster_rival && work / speed < taker.seconds_with(cost);
}

void JobQueue::close() {
  waiting_.clear();
  for (Taker& taker : takers_) taker.first_job = none;
}

bool JobQueue::is_over() const {
  return std::all_of(takers_.begin(), takers_.end(),
                     [](const Taker& taker) { return taker.threads == 0; });
}

}  // namespace tilewave::detail
