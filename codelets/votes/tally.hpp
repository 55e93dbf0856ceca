#pragma once

#include <functional>

#include "tilewave/codelets/votes/seeds.hpp"
#include "tilewave/codelets/votes/votes.hpp"
#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// A vote counts for a seed up to this far away.
constexpr Index catchment = 8;
/// A seed moves up to this far along each axis before the votes are cast.
constexpr Index farthest_shift = 8;
/// No pixel lies farther from its object's seed, along either axis.
constexpr Index largest_radius = 40;
/// From a tile to the seed of an object that starts in it; to one that follows that seed; and on to
/// a rival for its votes, or to what decides whom it follows.
constexpr Index vote_reach =
    largest_radius + seed_reach + std::max(merge_distance, 2 * (catchment + farthest_shift));
static_assert(vote_reach >= 2 * largest_radius);

/// The images cover the tile and `vote_reach` around it, as far as the image goes.
struct Ballot {
  ConstView maps;
  ConstView inside;  ///< The mask of `least_inside`.
};

/// Emits the objects whose first pixels lie in the tile.
void tally_votes(const Ballot& ballot, const VoteOptions& options, const Box& tile,
                 const std::function<void(Object)>& emit, Scratch& scratch);

}  // namespace tilewave::detail
