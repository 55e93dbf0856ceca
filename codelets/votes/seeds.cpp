#include "tilewave/codelets/votes/seeds.hpp"

#include <span>

#include "tilewave/core/bits.hpp"

namespace tilewave::detail {
namespace {

/// The core between two seeds must stay at this share of the lower one, in 256ths.
constexpr int shallowest_valley = 225;

/// A plateau has many peaks, of which the first will do.
bool follows_a_peak(const ConstView& peaks, Index x, Index y) {
  const Index left = std::max<Index>(0, x - peak_radius);
  const Index right = std::min(peaks.width(), x + peak_radius + 1);
  for (Index above = std::max<Index>(0, y - peak_radius); above < y; ++above) {
    if (bits::any(peaks.row<Word>(above), left, right)) return true;
  }
  return bits::any(peaks.row<Word>(y), left, x);
}

std::vector<Point> list_peaks(const ConstView& peaks) {
  std::vector<Point> all;
  for (Index y = 0; y < peaks.height(); ++y) {
    bits::for_each_word(0, peaks.width(), [&](Index word, Word inside) {
      for (Word left = peaks.row<Word>(y)[word] & inside; left != 0; left &= left - 1) {
        const Index x = word * word_bits + bits::first_one(left);
        if (!follows_a_peak(peaks, x, y)) all.push_back({x, y});
      }
    });
  }
  return all;
}

int height_at(const ConstView& core, Point at) { return core.row<std::uint8_t>(at.y)[at.x]; }

/// The lowest of the core along a straight line.
int pass_between(const ConstView& core, Point from, Point to) {
  int lowest = UINT8_MAX;
  for (Index step = 0; step <= merge_distance; ++step) {
    const auto along = [&](Index a, Index b) {
      return (a * (merge_distance - step) + b * step + merge_distance / 2) / merge_distance;
    };
    lowest = std::min(lowest, height_at(core, {along(from.x, to.x), along(from.y, to.y)}));
  }
  return lowest;
}

/// The higher seed to which the highest pass leads, if there is no valley; else the seed itself.
std::int32_t parent_of(std::int32_t own, std::span<const Point> seeds, std::int32_t first_near,
                       const ConstView& core) {
  const Point at = seeds[own];
  const int height = height_at(core, at);
  std::int32_t parent = own;
  int best = (height * shallowest_valley - 1) / 256;
  for (std::int32_t other = first_near;
       other < std::ssize(seeds) && seeds[other].y <= at.y + merge_distance; ++other) {
    const Point apart = seeds[other] - at;
    if (apart.x * apart.x + apart.y * apart.y > merge_distance * merge_distance) continue;
    if (std::pair(height_at(core, seeds[other]), own) <= std::pair(height, other)) continue;
    if (const int pass = pass_between(core, at, seeds[other]); pass > best) {
      best = pass;
      parent = other;
    }
  }
  return parent;
}

}  // namespace

std::vector<VoteSeed> find_seeds(const ConstView& core, const ConstView& peaks) {
  const std::vector<Point> places = list_peaks(peaks);
  std::vector<std::int32_t> parents;
  for (std::int32_t own = 0, first_near = 0; own < std::ssize(places); ++own) {
    while (places[first_near].y < places[own].y - merge_distance) ++first_near;
    parents.push_back(parent_of(own, places, first_near, core));
  }
  std::vector<VoteSeed> seeds;
  // Two steps and no more, which bounds the reach.
  for (std::size_t own = 0; own < places.size(); ++own)
    seeds.push_back({peaks.box.begin + places[own], parents[parents[own]]});
  return seeds;
}

}  // namespace tilewave::detail
