#include "tilewave/core/run_components.hpp"

#include "tilewave/core/bits.hpp"
#include "tilewave/core/union_find.hpp"

namespace tilewave::detail {
namespace {

/// Writes where the row changes its value, so that each pair bounds a run. Returns how many.
Index find_changes(const Word* row, Index width, Word flip, std::int32_t* changes) {
  Index count = 0;
  Word carry = 0;
  for (Index x = 0; x < width; x += word_bits) {
    const Word word = (row[x / word_bits] ^ flip) & bits::lowest(std::min(word_bits, width - x));
    for (Word change = word ^ (word << 1 | carry); change != 0; change &= change - 1) {
      changes[count++] = static_cast<std::int32_t>(x + std::countr_zero(change));
    }
    carry = word >> (word_bits - 1);
  }
  if (carry != 0) changes[count++] = static_cast<std::int32_t>(width);
  return count;
}

Index count_runs(const ConstView& mask, Word flip) {
  Index count = 0;
  for (Index y = 0; y < mask.height(); ++y) {
    Word carry = 0;
    bits::for_each_word(0, mask.width(), [&](Index at, Word inside) {
      const Word word = (mask.row<Word>(y)[at] ^ flip) & inside;
      if (word != 0) count += std::popcount(word & ~(word << 1 | carry));
      carry = word >> (word_bits - 1);
    });
  }
  return count;
}

}  // namespace

RunComponents find_run_components(const ConstView& mask, bool value, Connectivity connectivity,
                                  Scratch& scratch) {
  const Word flip = value ? 0 : ~Word{0};
  const auto runs = scratch.array<Run>(count_runs(mask, flip));
  const auto component = scratch.array<std::int32_t>(std::ssize(runs));
  const auto changes = scratch.array<std::int32_t>(mask.width() + 1);
  const auto left = static_cast<std::int32_t>(mask.box.begin.x);
  const std::int32_t reach = connectivity == Connectivity::eight ? 1 : 0;

  UnionFind sets(component);
  std::int32_t next = 0;
  std::int32_t above = 0;
  for (Index y = 0; y < mask.height(); ++y) {
    const std::int32_t row_start = next;
    const Index count = find_changes(mask.row<Word>(y), mask.width(), flip, changes.data());
    for (Index change = 0; change < count; change += 2, ++next) {
      const Run run{static_cast<std::int32_t>(mask.box.begin.y + y), left + changes[change],
                    left + changes[change + 1]};
      runs[next] = run;
      while (above < row_start && runs[above].end + reach <= run.begin) ++above;
      for (auto other = above; other < row_start && runs[other].begin < run.end + reach; ++other) {
        sets.unite(other, next);
      }
    }
    above = row_start;
  }
  return {runs, component, sets.number_sets()};
}

}  // namespace tilewave::detail
