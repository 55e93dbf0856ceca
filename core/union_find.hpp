#pragma once

#include <cstdint>
#include <numeric>
#include <span>

namespace tilewave::detail {

/// Replaces each parent, which must not come after its child, by the number of its set, counted
/// from 0 in the order of the roots. Returns the number of sets.
inline std::int32_t number_sets(std::span<std::int32_t> parents) {
  std::int32_t count = 0;
  for (std::int32_t member = 0; member < std::ssize(parents); ++member) {
    parents[member] = parents[member] == member ? count++ : parents[parents[member]];
  }
  return count;
}

/// Disjoint sets in the caller's memory. The root of a set is its smallest member.
class UnionFind {
 public:
  explicit UnionFind(std::span<std::int32_t> parents) : parents_(parents) {
    std::iota(parents.begin(), parents.end(), 0);
  }

  void unite(std::int32_t a, std::int32_t b) {
    a = root(a);
    b = root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  /// Nothing can be united afterwards.
  std::int32_t number_sets() { return detail::number_sets(parents_); }

 private:
  std::int32_t root(std::int32_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }

  std::span<std::int32_t> parents_;
};

}  // namespace tilewave::detail
