#include "tilewave/codelets/votes/tally.hpp"

#include <cstring>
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

/// In whole pixels.
constexpr std::int32_t offset_of(std::uint32_t level) {
  return static_cast<std::int32_t>((level + levels_per_offset / 2) / levels_per_offset) -
         zero_level / levels_per_offset;
}

/// The core of a long object may peak far from its centre, so a seed moves to where it points.
Point centre_of(const VoteSeed& seed, const ConstView& maps) {
  const std::uint8_t* levels = maps.part(Box::at(seed.at, {1, 1})).row<std::uint8_t>(0);
  const auto shift = [&](int map) {
    return std::clamp<Index>(offset_of(levels[map]), -farthest_shift, farthest_shift);
  };
  const Point moved = seed.at + Point{shift(offset_x_map), shift(offset_y_map)};
  return min_per_axis(max_per_axis(moved, maps.box.begin), maps.box.end - Point{1, 1, 1});
}

/// Where a row's first pixel lies along one axis, and where votes may go.
struct VoteAxis {
  std::int32_t start;
  std::int32_t first;
  std::int32_t last;

  std::int32_t moved(std::int32_t from, std::uint32_t level) const {
    const std::int32_t to = start + from + offset_of(level);
    return to < first ? first : to > last ? last : to;
  }
};

void aim_row(const std::uint8_t* maps, std::int32_t count, VoteAxis across, VoteAxis down,
             std::int32_t stride, std::int32_t* votes) {
  for (std::int32_t x = 0; x < count; ++x) {
    std::uint32_t pixel = 0;
    std::memcpy(&pixel, maps + Index{x} * map_channels, sizeof pixel);
    const auto level = [pixel](int map) { return pixel >> 8 * map & 255; };
    votes[x] =
        (down.moved(0, level(offset_y_map)) * stride + across.moved(x, level(offset_x_map))) |
        (level(inside_map) >= least_inside ? 0 : -1);
  }
}

/// For each pixel of the window, the seed that a vote for it goes to.
class Catchments {
 public:
  Catchments(const ConstView& maps, std::span<const VoteSeed> seeds, Scratch& scratch)
      : box_(maps.box.grown({span, catchment})),
        claims_(scratch.filled(box_.size().pixels(), unclaimed)) {
    ensure(seeds.size() + 1 < Claim{1} << seed_bits, "a tile has too many seeds");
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
        Claim* row = &claims_[place_of(centre_of(seeds[seed], maps) - Point{catchment, catchment})];
        for (const auto& distances : disc) {
          for (Index x = 0; x < span; ++x) row[x] = std::min(row[x], distances[x] | seed);
          row += box_.width();
        }
      }
    });
  }

  /// Gives each pixel of a run the place that it votes for, or -1 if it is not inside. A vote
  /// beyond the image counts for its edge.
  void aim(const std::uint8_t* maps, Run run, Size image, std::int32_t* votes) const {
    const auto narrow = [](Index value) { return static_cast<std::int32_t>(value); };
    const Box allowed = intersection(box_, Box::of(image)).moved(Point{} - box_.begin);
    const VoteAxis across{narrow(run.begin - box_.begin.x), narrow(allowed.begin.x),
                          narrow(allowed.end.x - 1)};
    const VoteAxis down{narrow(run.y - box_.begin.y), narrow(allowed.begin.y),
                        narrow(allowed.end.y - 1)};
    vectorised(
        [&] { aim_row(maps, run.end - run.begin, across, down, narrow(box_.width()), votes); });
  }

  /// Beyond all seeds if there is none.
  std::int32_t seed_at(std::int32_t place) const {
    return static_cast<std::int32_t>(claims_[place] % (Claim{1} << seed_bits));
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
  const Catchments catchments(ballot.maps, seeds, scratch);
  const ConstView maps = ballot.maps.part(voters);
  const auto width = static_cast<std::int32_t>(voters.width());
  const auto left = static_cast<std::int32_t>(voters.begin.x);
  std::int32_t* votes = scratch.array<std::int32_t>(width).data();
  std::int32_t* inside = scratch.array<std::int32_t>(width + 1).data();
  std::vector<VotedRun> runs;
  for (auto y = static_cast<std::int32_t>(voters.begin.y); y < voters.end.y; ++y) {
    catchments.aim(maps.row<std::uint8_t>(y - voters.begin.y), {y, left, left + width},
                   ballot.image, votes);
    // Listing them first spares a branch that no processor predicts.
    std::int32_t count = 0;
    for (std::int32_t x = 0; x < width; ++x) {
      inside[count] = x;
      count += votes[x] >= 0 ? 1 : 0;
    }
    for (std::int32_t next = 0; next < count;) {
      const std::int32_t begin = inside[next];
      const std::int32_t seed = catchments.seed_at(votes[begin]);
      std::int32_t end = begin + 1;
      for (++next; next < count && inside[next] == end && catchments.seed_at(votes[end]) == seed;
           ++next)
        ++end;
      if (seed >= std::ssize(seeds)) continue;
      const VotedRun run{seeds[seed].leader, {y, left + begin, left + end}};
      VotedRun* last = runs.empty() ? nullptr : &runs.back();
      if (last != nullptr && last->leader == run.leader && last->run.y == y &&
          last->run.end == run.run.begin) {
        last->run.end = run.run.end;
      } else {
        runs.push_back(run);
      }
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
