#include "tilewave/codelets/votes/seeds.hpp"

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/votes/maps.hpp"

namespace tilewave::detail {
namespace {

using Height = std::int16_t;

/// The core counts between the logits -3 and 3, where a probability is nearly in proportion.
constexpr int core_levels = 96;
/// The smoothing weighs by 1, 2, 3, 4, 3, 2, 1 along each axis, which multiplies by 256.
constexpr Height lowest_peak = core_levels * 256 * 28 / 100;
/// The core between two seeds must stay at this share of the lower one, in 256ths.
constexpr int shallowest_valley = 238;
constexpr Index taps = 2 * core_radius + 1;

void take_core(const std::uint8_t* maps, Index width, Height* core) {
  for (Index x = 0; x < width; ++x) {
    const int level = level_in(pixel_of_maps(maps, x), core_map) - zero_level + core_levels / 2;
    core[x] = static_cast<Height>(level < 0 ? 0 : level > core_levels ? core_levels : level);
  }
}

void weigh_rows(std::array<const Height*, taps> rows, Index width, Height* __restrict sums) {
  for (Index x = 0; x < width; ++x) {
    sums[x] = static_cast<Height>(rows[0][x] + rows[6][x] + 2 * (rows[1][x] + rows[5][x]) +
                                  3 * (rows[2][x] + rows[4][x]) + 4 * rows[3][x]);
  }
}

/// The smoothed core, from 0, 0 on. Around it lies a margin of zeros.
ConstView smooth_core(const ConstView& maps, Scratch& scratch) {
  const Index width = maps.width();
  const Box box = Box::of(maps.box.size());
  const View whole = scratch.image(box.grown({core_radius, core_radius}), {SampleType::int16});
  for (const Box& margin : difference(whole.box, box))
    fill_pixels(whole, margin, Pixel(whole.format, 0));
  const View core = whole.part(box);
  Height* padded = scratch.array<Height>(width + 2 * core_radius).data();
  Height* latest = scratch.array<Height>(taps * width).data();
  std::array<const Height*, taps> beside{};
  std::array<const Height*, taps> above{};
  for (Index tap = 0; tap < taps; ++tap) beside.at(tap) = padded + tap;
  for (Index y = -core_radius; y < maps.height() + core_radius; ++y) {
    Height* newest = latest + (y + taps) % taps * width;
    std::shift_left(above.begin(), above.end(), 1);
    above.back() = newest;
    vectorised([&] {
      take_core(maps.row<std::uint8_t>(std::clamp<Index>(y, 0, maps.height() - 1)), width,
                padded + core_radius);
      std::fill_n(padded, core_radius, padded[core_radius]);
      std::fill_n(padded + core_radius + width, core_radius, padded[core_radius + width - 1]);
      weigh_rows(beside, width, newest);
      if (y >= core_radius) weigh_rows(above, width, core.row<Height>(y - core_radius));
    });
  }
  return core;
}

int height_at(const ConstView& core, Point at) { return core.row<Height>(at.y)[at.x]; }

/// Of equal pixels, the first in raster order is the higher.
bool is_peak(const ConstView& core, Point at) {
  const int own = height_at(core, at);
  const auto highest = [&](Index y, Index from, Index to) {
    const Height* row = core.row<Height>(at.y + y) + at.x;
    int most = 0;
#pragma GCC unroll 7
    for (Index x = from; x <= to; ++x) most = std::max<int>(most, row[x]);
    return most;
  };
  int before = highest(0, -core_radius, -1);
  int after = highest(0, 1, core_radius);
  for (Index y = 1; y <= core_radius; ++y) {
    before = std::max(before, highest(-y, -core_radius, core_radius));
    after = std::max(after, highest(y, -core_radius, core_radius));
  }
  return before < own && after <= own;
}

void mark_tops(const Height* row, Index stride, Index width, std::uint8_t* __restrict marks) {
  for (Index x = 0; x < width; ++x) {
    const Height before = std::max(row[x - 1], row[x - stride]);
    const Height after = std::max(std::max(row[x + 1], row[x + stride]), Height{lowest_peak});
    marks[x] = static_cast<std::uint8_t>(static_cast<int>(row[x] > before) &
                                         static_cast<int>(row[x] >= after));
  }
}

std::vector<Point> list_peaks(const ConstView& core, Scratch& scratch) {
  std::vector<Point> all;
  const Index width = core.width();
  std::uint8_t* marks = scratch.array<std::uint8_t>(width).data();
  for (Index y = 0; y < core.height(); ++y) {
    vectorised([&] { mark_tops(core.row<Height>(y), core.row_stride / 2, width, marks); });
    for (Index x = 0; const void* top = std::memchr(marks + x, 1, width - x); ++x) {
      x = static_cast<const std::uint8_t*>(top) - marks;
      if (is_peak(core, {x, y})) all.push_back({x, y});
    }
  }
  return all;
}

/// The lowest of the core along a straight line.
int pass_between(const ConstView& core, Point from, Point to) {
  int lowest = INT16_MAX;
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

std::vector<VoteSeed> find_seeds(const ConstView& maps, Scratch& scratch) {
  const Scratch::Scope scope(scratch);
  const ConstView core = smooth_core(maps, scratch);
  const std::vector<Point> places = list_peaks(core, scratch);
  std::vector<std::int32_t> parents;
  for (std::int32_t own = 0, first_near = 0; own < std::ssize(places); ++own) {
    while (places[first_near].y < places[own].y - merge_distance) ++first_near;
    parents.push_back(parent_of(own, places, first_near, core));
  }
  std::vector<VoteSeed> seeds;
  // Two steps and no more, which bounds the reach.
  for (std::size_t own = 0; own < places.size(); ++own)
    seeds.push_back({maps.box.begin + places[own], parents[parents[own]]});
  return seeds;
}

}  // namespace tilewave::detail
