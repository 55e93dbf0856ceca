// A run's ends give each pixel its distance along the row. The exact distance is then the least
// of dy^2 + (that distance, dy rows away)^2 over the pixel's column.

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/objects/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

/// The patch's rows that lie in the image.
struct Rows {
  Index first;
  Index last;
};

/// Tries one more row up and down for the whole patch at a time, in 16 bits. That costs as much as
/// the longest distance is long. Returns false if it is too long.
bool search_columns(Size image, Object object, const Patch& patch, Rows rows,
                    std::span<Index> result, Scratch& scratch) {
  using Short = std::int16_t;
  constexpr Short farthest = 100;
  constexpr Short block = 16;
  const Scratch::Scope scope(scratch);
  const Index begin = rows.first * patch.stride();
  const Index end = (rows.last + 1) * patch.stride();
  // With room on both sides, each loop can go on to the end of its last block.
  Short* along = scratch.filled<Short>(patch.size() + 2 * Index{block}, 0).data() + block;
  Short* best = scratch.array<Short>(patch.size() + 2 * Index{block}).data() + block;
  for (const Run& run : object) {
    const Index length = run.length();
    const Index before = run.begin == 0 ? farthest : 0;
    const Index after = run.end == image.width ? farthest : 0;
    for (Index first = 0; first < length; first += block) {
      const auto from_left = static_cast<Short>(std::min<Index>(before + first + 1, farthest));
      const Index to_end = std::min<Index>(length - first, farthest + block);
      const auto from_right = static_cast<Short>(after + to_end);
      Short* row = along + patch.start_of(run) + first;
#pragma GCC unroll 1
      for (Short x = 0; x < block; ++x) {
        const Short nearest =
            std::min<Short>(std::min<Short>(from_left + x, from_right - x), +farthest);
        row[x] = static_cast<Short>(x < static_cast<Short>(to_end) ? nearest * nearest : 0);
      }
    }
  }
  std::copy_n(along - block, patch.size() + 2 * Index{block}, best - block);
  std::fill_n(along + begin - block, block, farthest * farthest);
  std::fill_n(along + end, block, farthest * farthest);

  Short largest = farthest * farthest;
  for (Short dy = 1; dy * dy < largest && dy <= rows.last - rows.first; ++dy) {
    const Index away = dy * patch.stride();
    const Index count = round_up(end - begin - away, block);
    const auto offer = [&](Short* __restrict to, const Short* __restrict from) {
      for (Index at = 0; at < (count & -block); ++at)
        to[at] = std::min(to[at], static_cast<Short>(from[at] + dy * dy));
    };
    offer(best + begin, along + begin + away);
    offer(best + end - count, along + end - count - away);
    largest = 0;
    for (Index at = 0; at < (round_up(end, block) & -block); ++at)
      largest = std::max(largest, best[at]);
  }
  if (largest >= farthest * farthest) return false;
  auto next = result.begin();
  patch.for_each_pixel(object, [&](Index at) { *next++ = best[at]; });
  return true;
}

/// The lower envelope of parabolas (Meijster, Roerdink and Hesselink, 2000), in place.
class Envelope {
 public:
  Envelope(Index rows, Scratch& scratch) : parabolas_(scratch.array<Parabola>(rows)) {}

  void transform(Index* column, Index stride, Rows rows) {
    Index count = 0;
    for (Index y = rows.first; y <= rows.last; ++y) {
      Parabola next{y, column[y * stride], rows.first};
      if (next.height == no_background) continue;
      while (count > 0 && top(count).at(top(count).from) > next.at(top(count).from)) --count;
      if (count > 0) {
        const Parabola& last = top(count);
        next.from = 1 + (y * y - last.y * last.y + next.height - last.height) / (2 * (y - last.y));
      }
      if (next.from <= rows.last) parabolas_[count++] = next;
    }
    for (Index y = rows.last; count > 0; --y) {
      column[y * stride] = top(count).at(y);
      if (y == top(count).from) --count;
    }
  }

 private:
  struct Parabola {
    Index y;
    Index height;
    Index from;  ///< The first row in which it is the lowest.
    Index at(Index row) const { return (row - y) * (row - y) + height; }
  };
  const Parabola& top(Index count) const { return parabolas_[count - 1]; }

  std::span<Parabola> parabolas_;
};

}  // namespace

std::span<const Index> squared_distances(Size image, Object object, const Patch& patch,
                                         Scratch& scratch) {
  const auto result = scratch.array<Index>(area_of(object));
  const Index top = patch.box().begin.y;
  const Rows rows{std::max<Index>(0, -top), std::min(patch.box().end.y, image.height) - 1 - top};
  bool is_thin = false;
  vectorised([&] { is_thin = search_columns(image, object, patch, rows, result, scratch); });
  if (is_thin) return result;

  const Scratch::Scope scope(scratch);
  const auto squared = scratch.filled<Index>(patch.size(), 0);
  for (const Run& run : object) {
    for (Index x = 0; x < run.length(); ++x)
      squared[patch.start_of(run) + x] = squared_distance_along(run, run.begin + x, image.width);
  }
  Envelope envelope(patch.box().height(), scratch);
  for (Index x = 1; x + 1 < patch.stride(); ++x)
    envelope.transform(&squared[x], patch.stride(), rows);
  auto next = result.begin();
  patch.for_each_pixel(object, [&](Index at) { *next++ = squared[at]; });
  return result;
}

}  // namespace tilewave::detail::cpu
