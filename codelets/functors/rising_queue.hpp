#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace tilewave::detail {

/// A radix heap: gives the entry of the lowest `rank()`, if none is added below the last one given.
template <class Entry>
class RisingQueue {
 public:
  bool empty() const { return lowest_.empty() && filled_ == 0; }

  void push(const Entry& entry) {
    const std::uint64_t difference = entry.rank() ^ rank_;
    if (difference == 0) return lowest_.push_back(entry);
    const int bit = 63 - std::countl_zero(difference);
    higher_[bit].push_back(entry);
    filled_ |= std::uint64_t{1} << bit;
  }

  const Entry& top() {
    if (lowest_.empty()) rise();
    return lowest_.back();
  }

  void pop() { lowest_.pop_back(); }

  /// The entry that is likely to come after so many others, or the nearest to that. After `top()`.
  const Entry& upcoming(std::size_t others) const {
    return lowest_[lowest_.size() - 1 - std::min(others, lowest_.size() - 1)];
  }

 private:
  void rise() {
    std::vector<Entry>& nearest = higher_[std::countr_zero(filled_)];
    filled_ &= filled_ - 1;
    rank_ = UINT64_MAX;
    for (const Entry& entry : nearest) rank_ = std::min(rank_, entry.rank());
    for (const Entry& entry : nearest) push(entry);
    nearest.clear();
  }

  std::uint64_t rank_ = 0;
  std::vector<Entry> lowest_;
  /// By the highest bit in which they differ from `rank_`.
  std::array<std::vector<Entry>, 64> higher_;
  std::uint64_t filled_ = 0;
};

}  // namespace tilewave::detail
