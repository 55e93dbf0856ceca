#include "tilewave/codelets/votes/tally.hpp"

#include <numeric>

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/votes/maps.hpp"
#include "tilewave/codelets/votes/tidy.hpp"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

/// A claim on a pixel is its squared distance from a seed, and below that the seed's number. So
/// the least claim is that of the nearest seed, and of several the first.
using Claim = std::uint32_t;
constexpr int seed_bits = 25;
constexpr Index longest_offset = zero_level / levels_per_offset;
constexpr Claim unclaimed = ~Claim{0};

/// In whole pixels.
constexpr int offset_along(std::uint32_t pixel, MapChannel map) {
  return static_cast<int>((level_in(pixel, map) + levels_per_offset / 2U) / levels_per_offset) -
         static_cast<int>(longest_offset);
}

constexpr Point kept_within(Point at, const Box& box) {
  return min_per_axis(max_per_axis(at, box.begin), box.end - Point{1, 1, 1});
}

/// For each pixel of the maps, the seed that a vote for it goes to. It holds only the rows that
/// the current row of voters can point to.
class Catchments {
 public:
  Catchments(const ConstView& maps, std::span<const VoteSeed> seeds, Scratch& scratch)
      : maps_(maps),
        seeds_(seeds),
        leaders_(scratch.filled(std::ssize(seeds) + 1, static_cast<std::int32_t>(seeds.size()))),
        left_(maps.box.begin.x - catchment),
        width_(maps.width() + span),
        claims_(scratch.array<Claim>(rows * width_).data()),
        cleared_(maps.box.begin.y - catchment) {
    ensure(seeds.size() + 1 < Claim{1} << seed_bits, "a tile has too many seeds");
    std::transform(seeds.begin(), seeds.end(), leaders_.begin(), std::mem_fn(&VoteSeed::leader));
    for (Index y = -catchment; y <= catchment; ++y) {
      for (Index x = -catchment; x < span - catchment; ++x) {
        const auto squared = static_cast<Claim>(x * x + y * y);
        disc_.at(y + catchment).at(x + catchment) =
            squared <= catchment * catchment ? squared << seed_bits : unclaimed;
      }
    }
  }

  /// Rows must come from the top down.
  void prepare_for(Index y) {
    const Index last_seed_row = y + longest_offset + spread;
    for (; next_ < seeds_.size() && seeds_[next_].at.y <= last_seed_row; ++next_) {
      clear_up_to(seeds_[next_].at.y + spread);
      vectorised([&] { claim_around(centre_of(seeds_[next_]), next_); });
    }
    clear_up_to(y + longest_offset);
  }

  /// Where each pixel of a row votes. A vote beyond the image counts for its edge.
  void aim(Index y, std::int32_t* __restrict places) const {
    const std::uint8_t* maps = maps_.row<std::uint8_t>(y - maps_.box.begin.y);
    const auto last_x = static_cast<int>(maps_.width() - 1);
    const auto top = static_cast<int>(maps_.box.begin.y);
    const auto bottom = static_cast<int>(maps_.box.end.y - 1);
    const auto width = static_cast<int>(width_);
    for (int x = 0; x <= last_x; ++x) {
      const std::uint32_t pixel = pixel_of_maps(maps, x);
      const int to_x = std::min(std::max(x + offset_along(pixel, offset_x_map), 0), last_x);
      const int to_y =
          std::min(std::max(static_cast<int>(y) + offset_along(pixel, offset_y_map), top), bottom);
      places[x] = (to_y & static_cast<int>(rows - 1)) * width + to_x + static_cast<int>(catchment);
    }
  }

  /// One beyond the last seed if there is none.
  std::int32_t leader_at(std::int32_t place) const {
    return leaders_[std::min<Claim>(claims_[place] % (Claim{1} << seed_bits), seeds_.size())];
  }

 private:
  /// A disc's width, in whole vectors.
  static constexpr Index span = round_up(2 * catchment + 1, 8);
  /// From a seed to the farthest row that it claims.
  static constexpr Index spread = farthest_shift + catchment;
  static constexpr Index rows = 128;
  static_assert(rows > 2 * (longest_offset + spread));

  Claim* place_of(Point at) const { return claims_ + (at.y & (rows - 1)) * width_ + at.x - left_; }

  void clear_up_to(Index last) {
    for (; cleared_ <= last; ++cleared_)
      std::fill_n(place_of({left_, cleared_}), width_, unclaimed);
  }

  /// The core of a long object may peak far from its centre, so a seed moves to where it points.
  Point centre_of(const VoteSeed& seed) const {
    const Point own = seed.at - maps_.box.begin;
    const std::uint32_t pixel = pixel_of_maps(maps_.row<std::uint8_t>(own.y), own.x);
    const Point offset{offset_along(pixel, offset_x_map), offset_along(pixel, offset_y_map)};
    const Box near = Box::at(seed.at, {1, 1}).grown({farthest_shift, farthest_shift});
    return kept_within(seed.at + offset, intersection(near, maps_.box));
  }

  void claim_around(Point centre, Claim seed) const {
    for (Index y = 0; y < std::ssize(disc_); ++y) {
      Claim* __restrict row = place_of(centre + Point{-catchment, y - catchment});
#pragma GCC unroll 1
      for (Index x = 0; x < span; ++x) row[x] = std::min(row[x], disc_[y][x] | seed);
    }
  }

  const ConstView maps_;
  std::span<const VoteSeed> seeds_;
  std::span<std::int32_t> leaders_;
  Index left_;
  Index width_;
  Claim* claims_;
  Index cleared_;  ///< The first row that is not.
  Claim next_ = 0;
  std::array<std::array<Claim, span>, 2 * catchment + 1> disc_{};
};

struct VotedRun {
  std::int32_t leader;
  Run run;
};

/// The runs of the voters that have chosen alike, in raster order.
std::vector<VotedRun> cast_votes(const Ballot& ballot, std::span<const VoteSeed> seeds,
                                 const Box& voters, Scratch& scratch) {
  Catchments catchments(ballot.maps, seeds, scratch);
  const auto left = static_cast<std::int32_t>(ballot.maps.box.begin.x);
  const Index mask_left = ballot.inside.box.begin.x;
  std::int32_t* places = scratch.array<std::int32_t>(ballot.maps.width()).data();
  // Each voter's x and choice, after a blank.
  const auto votes = scratch.filled(voters.width() + 1, std::pair{INT32_MIN, -1});
  const auto firsts = scratch.array<std::int32_t>(voters.width() + 1);
  std::vector<VotedRun> runs;
  runs.reserve(20 * seeds.size());
  for (auto y = static_cast<std::int32_t>(voters.begin.y); y < voters.end.y; ++y) {
    catchments.prepare_for(y);
    const Word* inside = ballot.inside.row<Word>(y - ballot.inside.box.begin.y);
    std::int32_t count = 0;
    vectorised([&] {
      catchments.aim(y, places);
      const auto cast_word = [&](Index word, Word wanted) {
        const auto first = static_cast<std::int32_t>(mask_left + word * word_bits);
        for (Word rest = inside[word] & wanted; rest != 0; rest &= rest - 1) {
          const auto x = static_cast<std::int32_t>(first + bits::first_one(rest));
          votes[++count] = {x, catchments.leader_at(places[x - left])};
        }
      };
      bits::for_each_word(voters.begin.x - mask_left, voters.end.x - mask_left, cast_word);
    });
    // Without a branch, since none could be foreseen.
    std::int32_t found = 0;
    for (std::int32_t vote = 1; vote <= count; ++vote) {
      firsts[found] = vote;
      found += static_cast<int>(((votes[vote].first ^ (votes[vote - 1].first + 1)) |
                                 (votes[vote].second ^ votes[vote - 1].second)) != 0);
    }
    firsts[found] = count + 1;
    for (std::int32_t run = 0; run < found; ++run) {
      const auto [x, leader] = votes[firsts[run]];
      runs.push_back({leader, {y, x, x + firsts[run + 1] - firsts[run]}});
    }
  }
  return runs;
}

}  // namespace

void tally_votes(const Ballot& ballot, const VoteOptions& options, const Box& tile,
                 const std::function<void(Object)>& emit, Scratch& scratch) {
  const Point radius{largest_radius, largest_radius};
  const std::vector<VoteSeed> seeds = find_seeds(ballot.maps, scratch);
  const std::vector<VotedRun> voted = cast_votes(
      ballot, seeds, intersection(tile.grown(radius + radius), ballot.maps.box), scratch);

  // A counting sort, which keeps each object's runs in raster order.
  std::vector<Index> ends(seeds.size() + 2);
  for (const VotedRun& each : voted) ++ends[each.leader + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Run> sorted(voted.size());
  for (const VotedRun& each : voted) sorted[ends[each.leader]++] = each.run;

  std::vector<Run> runs;
  for (Index leader = 0, next = 0; leader < std::ssize(seeds); next = ends[leader++]) {
    if (!tile.grown(radius).holds(seeds[leader].at)) continue;
    const Box allowed = Box::at(seeds[leader].at, {1, 1}).grown(radius);
    runs.clear();
    for (; next < ends[leader]; ++next) {
      const Box part = intersection(sorted[next].box(), allowed);
      if (part.empty()) continue;
      runs.push_back({sorted[next].y, static_cast<std::int32_t>(part.begin.x),
                      static_cast<std::int32_t>(part.end.x)});
    }
    if (runs.empty()) continue;
    tidy_object(runs, ballot.maps, scratch);
    if (tile.holds(runs[0].first()) && static_cast<double>(area_of(runs)) >= options.min_area &&
        confidence_of(runs, ballot.maps) >= options.min_confidence) {
      emit(runs);
    }
  }
}

}  // namespace tilewave::detail
