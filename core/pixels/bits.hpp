#pragma once

#include <bit>

#include "tilewave/core/pixels/pixel.hpp"

/// Work on one row of a binary image.
namespace tilewave::bits {

/// A word whose lowest `count` bits are set, for a count from 1 to 64.
constexpr Word lowest(Index count) { return ~Word{0} >> (word_bits - count); }

/// Unlike `std::popcount`, these two work in CUDA kernels too.
TILEWAVE_HOST_DEVICE inline int ones(Word word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

/// The place of the lowest set bit, or 64.
TILEWAVE_HOST_DEVICE inline int first_one(Word word) {
#ifdef __CUDA_ARCH__
  return __clzll(static_cast<std::int64_t>(__brevll(word)));
#else
  return std::countr_zero(word);
#endif
}

constexpr bool test(const Word* row, Index x) { return ((row[x >> 6] >> (x & 63)) & 1U) != 0; }

/// `count` bits, from 1 to 64, starting at any bit.
constexpr Word extract(const Word* row, Index x, Index count) {
  const Index shift = x & 63;
  Word word = row[x >> 6] >> shift;
  if (shift + count > word_bits) word |= row[(x >> 6) + 1] << (word_bits - shift);
  return word & lowest(count);
}

/// Calls `function(word index, mask)` for each word that holds bits of [begin, end).
template <class Function>
void for_each_word(Index begin, Index end, Function&& function) {
  while (begin < end) {
    const Index count = std::min(end - begin, word_bits - (begin & 63));
    function(begin >> 6, lowest(count) << (begin & 63));
    begin += count;
  }
}

inline void assign(Word* row, Index begin, Index end, bool value) {
  for_each_word(begin, end, [&](Index word, Word mask) {
    row[word] = value ? row[word] | mask : row[word] & ~mask;
  });
}

inline Index count(const Word* row, Index begin, Index end) {
  Index total = 0;
  for_each_word(begin, end, [&](Index at, Word mask) { total += std::popcount(row[at] & mask); });
  return total;
}

inline bool any(const Word* row, Index begin, Index end) {
  Word found = 0;
  for_each_word(begin, end, [&](Index word, Word mask) { found |= row[word] & mask; });
  return found != 0;
}

}  // namespace tilewave::bits
