#include "tilewave/core/runtime/sharing.hpp"

#include <algorithm>

namespace tilewave::detail {
namespace {

/// For each of `many`, one of `few`. None of those is taken twice more often than another.
std::vector<std::size_t> match_evenly(std::span<const CoreSet> many, std::span<const CoreSet> few) {
  const std::size_t unmatched = few.size();
  std::vector<std::size_t> match(many.size(), unmatched);
  // In each turn every one of the few takes one more: first those who find a near one.
  for (std::size_t taken = 0; taken < many.size(); taken += few.size()) {
    std::vector<bool> served(few.size());
    for (const bool only_near : {true, false}) {
      for (std::size_t taker = 0; taker < few.size(); ++taker) {
        for (std::size_t item = 0; item < many.size() && !served[taker]; ++item) {
          if (match[item] != unmatched || (only_near && (many[item] & few[taker]).none())) continue;
          match[item] = taker;
          served[taker] = true;
        }
      }
    }
  }
  return match;
}

}  // namespace

std::vector<CoreSet> share_cores(std::span<const int> order, std::span<const CoreSet> allowed) {
  std::vector<CoreSet> shares;
  for (auto rank = allowed.begin(); rank != allowed.end(); ++rank) {
    std::vector<int> cores;
    std::copy_if(order.begin(), order.end(), std::back_inserter(cores),
                 [&](int core) { return rank->test(core); });
    const auto sharers = std::count(allowed.begin(), allowed.end(), *rank);
    const auto place = std::count(allowed.begin(), rank, *rank);
    const auto first = place * std::ssize(cores) / sharers;
    const auto end = std::max(first + 1, (place + 1) * std::ssize(cores) / sharers);
    CoreSet& share = shares.emplace_back(cores.empty() ? *rank : CoreSet{});
    for (auto at = first; at < std::min(end, std::ssize(cores)); ++at) share.set(cores[at]);
  }
  return shares;
}

std::vector<std::vector<int>> share_gpus(std::span<const CoreSet> ranks,
                                         std::span<const CoreSet> gpus) {
  std::vector<std::vector<int>> shares(ranks.size());
  if (gpus.size() >= ranks.size()) {
    int gpu = 0;
    for (const std::size_t rank : match_evenly(gpus, ranks)) shares[rank].push_back(gpu++);
  } else if (!gpus.empty()) {
    auto share = shares.begin();
    for (const std::size_t gpu : match_evenly(ranks, gpus)) *share++ = {static_cast<int>(gpu)};
  }
  return shares;
}

}  // namespace tilewave::detail
