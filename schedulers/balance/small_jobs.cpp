#include "tilewave/schedulers/balance/small_jobs.hpp"

#include <future>
#include <numeric>

namespace tilewave::detail {
namespace {

/// The costliest first, each to the rank that would end soonest with it.
std::vector<std::vector<Index>> deal(const std::vector<double>& costs,
                                     const std::vector<double>& speeds) {
  std::vector<Index> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return costs[a] > costs[b]; });
  std::vector<std::vector<Index>> hands(speeds.size());
  std::vector<double> loads(speeds.size());
  for (const Index job : order) {
    const auto end_on = [&](std::size_t rank) { return (loads[rank] + costs[job]) / speeds[rank]; };
    std::size_t best = 0;
    for (std::size_t rank = 1; rank < speeds.size(); ++rank) {
      if (end_on(rank) < end_on(best)) best = rank;
    }
    hands[best].push_back(job);
    loads[best] += costs[job];
  }
  return hands;
}

void run_own(const std::vector<Index>& own, int at_once,
             const std::function<std::string(Index)>& job, std::vector<std::string>& texts) {
  std::atomic<std::size_t> next = 0;
  const auto take_jobs = [&] {
    Ranks lone;
    const Engine::WithRanks alone(lone);
    try {
      for (std::size_t place = next++; place < own.size(); place = next++)
        texts[own[place]] = job(own[place]);
    } catch (...) {
      next = own.size();
      throw;
    }
  };
  std::vector<std::future<void>> threads(std::min<std::size_t>(at_once, own.size()));
  for (auto& thread : threads) thread = std::async(std::launch::async, take_jobs);
  for (auto& thread : threads) thread.get();
}

}  // namespace

std::vector<std::string> share_out(Engine& engine, const std::vector<double>& speeds,
                                   const std::vector<double>& costs, int at_once,
                                   const std::function<std::string(Index)>& job) {
  Ranks& ranks = engine.ranks();
  if (ranks.is_alone()) throw UsageError("share_out: a job cannot share out jobs of its own");
  if (at_once < 1) throw UsageError("share_out: at least one job must run at once");
  const auto hands = deal(costs, speeds);
  std::vector<std::string> texts(costs.size());
  Spill::forget_loss();
  ranks.together([&] { run_own(hands[ranks.rank()], at_once, job, texts); });

  std::vector<Index> sizes(texts.size());
  std::vector<char> own;
  for (const Index index : hands[ranks.rank()]) {
    sizes[index] = std::ssize(texts[index]);
    own.insert(own.end(), texts[index].begin(), texts[index].end());
  }
  ranks.sum(sizes);
  const std::vector<char> all = ranks.concatenate(own);
  auto start = all.begin();
  for (const std::vector<Index>& hand : hands) {
    for (const Index index : hand) {
      texts[index].assign(start, start + sizes[index]);
      start += sizes[index];
    }
  }
  return texts;
}

}  // namespace tilewave::detail
