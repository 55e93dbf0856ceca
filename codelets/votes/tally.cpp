#include "tilewave/codelets/votes/tally.hpp"

#include <numeric>

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/votes/maps.hpp"
#include "tilewave/codelets/votes/tidy.hpp"

namespace tilewave::detail {
namespace {

/// A claim on a pixel is its squared distance from a seed, and below that the seed's number. So
/// the least claim is that of the nearest seed, and of several the first.
using Claim = std::uint32_t;
constexpr int seed_bits = 25;
constexpr Claim unclaimed = ~Claim{0};

/// For each pixel of the window, the seed that a vote for it goes to.
class Catchments {
 public:
  Catchments(const Box& window, std::span<const VoteSeed> seeds, Scratch& scratch)
      : box_(window.grown({span, catchment})),
        claims_(scratch.filled(box_.size().pixels(), unclaimed)) {
    ensure(seeds.size() < Claim{1} << seed_bits, "a tile has too many seeds");
    std::array<std::array<Claim, span>, 2 * catchment + 1> disc{};
    for (Index y = -catchment; y <= catchment; ++y) {
      for (Index x = -catchment; x < span - catchment; ++x) {
        const auto squared = static_cast<Claim>(x * x + y * y);
        disc[y + catchment][x + catchment] =
            squared <= catchment * catchment ? squared << seed_bits : unclaimed;
      }
    }
    vectorised([&] {
      for (Claim seed = 0; seed < seeds.size(); ++seed) {
        Claim* row = &claims_[place_of(seeds[seed].at - Point{catchment, catchment})];
        for (const auto& distances : disc) {
          for (Index x = 0; x < span; ++x) row[x] = std::min(row[x], distances[x] | seed);
          row += box_.width();
        }
      }
    });
  }

  /// Negative if there is none.
  std::int32_t seed_for(Point vote) const {
    const Claim claim = box_.holds(vote) ? claims_[place_of(vote)] : unclaimed;
    return claim == unclaimed ? -1 : static_cast<std::int32_t>(claim % (Claim{1} << seed_bits));
  }

 private:
  /// A disc's width, in whole vectors.
  static constexpr Index span = round_up(2 * catchment + 1, 8);

  Index place_of(Point at) const {
    return (at.y - box_.begin.y) * box_.width() + at.x - box_.begin.x;
  }

  Box box_;
  std::span<Claim> claims_;
};

struct VotedRun {
  std::int32_t leader;
  Run run;
};

/// The runs of the voters that have chosen an object, in raster order.
std::vector<VotedRun> cast_votes(const Ballot& ballot, std::span<const VoteSeed> seeds,
                                 const Box& voters, Scratch& scratch) {
  const Catchments catchments(ballot.maps.box, seeds, scratch);
  const ConstView maps = ballot.maps.part(voters);
  const auto moved = [](Index from, int level, Index side) {
    const Index offset = (level + levels_per_offset / 2) / levels_per_offset;
    return std::clamp<Index>(from + offset - zero_level / levels_per_offset, 0, side - 1);
  };
  std::vector<VotedRun> runs;
  for (Index y = voters.begin.y; y < voters.end.y; ++y) {
    const std::uint8_t* pixel = maps.row<std::uint8_t>(y - voters.begin.y);
    std::int32_t before = -1;
    for (Index x = voters.begin.x; x < voters.end.x; ++x, pixel += map_channels) {
      std::int32_t leader = -1;
      if (pixel[inside_map] >= least_inside) {
        const std::int32_t seed =
            catchments.seed_for({moved(x, pixel[offset_x_map], ballot.image.width),
                                 moved(y, pixel[offset_y_map], ballot.image.height)});
        if (seed >= 0) leader = seeds[seed].leader;
      }
      if (leader == before) continue;
      const auto here = static_cast<std::int32_t>(x);
      if (before >= 0) runs.back().run.end = here;
      if (leader >= 0) {
        runs.push_back(
            {leader,
             {static_cast<std::int32_t>(y), here, static_cast<std::int32_t>(voters.end.x)}});
      }
      before = leader;
    }
  }
  return runs;
}

}  // namespace

void tally_votes(const Ballot& ballot, const VoteOptions& options, const Box& tile,
                 const std::function<void(Object)>& emit, Scratch& scratch) {
  const Point radius{largest_radius, largest_radius};
  const std::vector<VoteSeed> seeds = find_seeds(ballot.core, ballot.peaks);
  const std::vector<VotedRun> voted = cast_votes(
      ballot, seeds, intersection(tile.grown(radius + radius), ballot.maps.box), scratch);

  // A counting sort, which keeps each object's runs in raster order.
  std::vector<Index> ends(seeds.size() + 1);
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
