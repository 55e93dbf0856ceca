// Which runs of the row above a run touches follows from counting bits. So unlike a walk along both
// rows, the work has hardly a branch that depends on the pixels.

#include "tilewave/core/objects/run_components.hpp"

#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/core/union_find.hpp"

#if defined(__x86_64__) && !defined(__clang__)
#define TILEWAVE_COUNTS_BITS [[gnu::target_clones("popcnt", "default")]]
#else
#define TILEWAVE_COUNTS_BITS
#endif

namespace tilewave::detail {
namespace {

using std::int32_t;

/// The places where a row changes its value, so that each pair bounds a run.
class Changes {
 public:
  Changes(Index width, Scratch& scratch)
      : width_(width), words_(scratch.filled(width / word_bits + 2, Counted{})) {}

  /// Returns how many there are.
  [[gnu::always_inline]] int32_t find(const Word* row, Word flip) {
    Word carry = 0;
    int32_t count = 0;
    const auto note = [&](Index at, Word word) {
      words_[at] = {word ^ (word << 1 | carry), count};
      count += std::popcount(words_[at].bits);
      carry = word >> (word_bits - 1);
    };
    const Index whole = width_ / word_bits;
    const Index rest = width_ % word_bits;
    for (Index at = 0; at < whole; ++at) note(at, row[at] ^ flip);
    note(whole, rest == 0 ? 0 : (row[whole] ^ flip) & bits::lowest(rest));
    note(whole + 1, 0);
    return count;
  }

  /// It overwrites up to `burst` more.
  [[gnu::always_inline]] void list(int32_t* places) const {
    int32_t x = 0;
    for (auto [left, earlier] : words_) {
      for (int32_t* place = places + earlier; left != 0; place += burst) {
        for (int step = 0; step < burst; ++step, left &= left - 1)
          place[step] = x + std::countr_zero(left | Word{1} << (word_bits - 1));
      }
      x += word_bits;
    }
  }

  /// `x` may be up to one beyond the row's end.
  [[gnu::always_inline]] int32_t count_before(std::uint32_t x) const {
    const Counted& word = words_[x / word_bits];
    return word.earlier + std::popcount(word.bits & ((Word{1} << x % word_bits) - 1));
  }

  static constexpr int burst = 8;

 private:
  struct Counted {
    Word bits;
    int32_t earlier;
  };
  Index width_;
  std::span<Counted> words_;
};

/// A run that touches several above it.
struct Junction {
  int32_t first;
  int32_t end;
};

TILEWAVE_COUNTS_BITS RunComponents find_in(const ConstView& mask, Word flip, int32_t reach,
                                           Scratch& scratch) {
  Changes above(mask.width(), scratch);
  Changes here(mask.width(), scratch);
  Index total = 0;
  for (Index y = 0; y < mask.height(); ++y) total += here.find(mask.row<Word>(y), flip) / 2;
  const auto runs = scratch.array<Run>(total);
  const auto parents = scratch.array<int32_t>(total);
  const auto places = scratch.array<int32_t>(mask.width() + 1 + Changes::burst);
  const auto junctions = scratch.array<Junction>(mask.width() / 2 + 1);
  const auto left = static_cast<int32_t>(mask.box.begin.x);

  UnionFind sets(parents);
  int32_t next = 0;
  int32_t start_above = 0;
  for (Index y = 0; y < mask.height(); ++y, std::swap(above, here)) {
    const auto row = static_cast<int32_t>(mask.box.begin.y + y);
    const int32_t start = next;
    const int32_t count = here.find(mask.row<Word>(y), flip);
    here.list(places.data());
    std::size_t joined = 0;
    for (int32_t change = 0; change < count; change += 2, ++next) {
      const int32_t begin = places[change];
      const int32_t end = places[change + 1];
      runs[next] = {row, left + begin, left + end};
      const Junction touched{start_above + (above.count_before(begin + 1 - reach) >> 1),
                             start_above + ((above.count_before(end + reach) + 1) >> 1)};
      parents[next] = parents[touched.first < touched.end ? touched.first : next];
      junctions[joined] = touched;
      joined += touched.first + 1 < touched.end ? 1 : 0;
    }
    for (const Junction& junction : junctions.first(joined)) {
      for (int32_t other = junction.first + 1; other < junction.end; ++other)
        sets.unite(junction.first, other);
    }
    start_above = start;
  }
  return {runs, parents, sets.number_sets()};
}

}  // namespace

RunComponents find_run_components(const ConstView& mask, bool value, Connectivity connectivity,
                                  Scratch& scratch) {
  return find_in(mask, value ? 0 : ~Word{0}, connectivity == Connectivity::eight ? 1 : 0, scratch);
}

}  // namespace tilewave::detail
