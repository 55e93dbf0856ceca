#pragma once

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/core/sections.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"

namespace tilewave::detail {

/// Of a region, or of the part of it that lies in a block of tiles.
struct RegionFacts {
  Region region;
  RasterKey first = 0;

  RegionFacts& operator+=(const RegionFacts& other);
};

/// What a pass up and down the tree does. Each sums the facts of the regions that it leaves.
enum class RegionPass {
  sweep,   ///< The levels above the tiles.
  absorb,  ///< One round in which small regions join their neighbours.
  number   ///< Nothing merges. Each region's id spreads from the tile of its first pixel.
};

/// What a block of tiles knows in one pass. Members are the regions as they were before the pass,
/// and groups are what they become.
class BlockRegions {
 public:
  enum Side { left, top, right, bottom };
  /// The member of each pixel. A side on the image's border is empty.
  using Sides = std::array<std::vector<std::int32_t>, 4>;

  struct Member {
    ColourSums whole;  ///< With `first`, of the whole region. The sweep has no use for them.
    RasterKey first = 0;
    std::int32_t group = 0;
    std::int32_t choice = -1;  ///< For a small one, its nearest neighbour so far.
  };

  /// What has become of the groups. The open ones come first: their facts are not complete, and
  /// they go on to the block above.
  struct Outcome {
    std::vector<std::int32_t> new_group;
    std::vector<RegionFacts> groups;
    Index open = 0;
  };

  BlockRegions(const MergeTree& tree, RegionPass pass, Index min_size)
      : tree_(tree), pass_(pass), min_size_(min_size) {}

  /// For a tile: a member in a group of its own.
  void add(const RegionFacts& here, const RegionFacts& whole);
  /// For a block: the summaries of its two by two parts in raster order, of which the missing ones
  /// are empty. Returns where the groups of each begin, and of the last end.
  std::array<Index, 5> join(const std::array<ConstBytes, 4>& parts);
  /// A small member considers a neighbour.
  void offer(std::int32_t member, std::int32_t neighbour);

  /// Settles the members that touch no side. Afterwards it holds only what is still open.
  Outcome close();
  std::vector<std::byte> summary() const;

  Sides sides;

 private:
  Sides load(ConstBytes summary);
  std::int32_t root(std::int32_t group);
  void unite(std::int32_t a, std::int32_t b);
  void recognise_members(std::array<Sides, 4>& parts);
  void cross(const std::vector<std::int32_t>& before, const std::vector<std::int32_t>& after);

  const MergeTree& tree_;
  RegionPass pass_;
  Index min_size_;
  std::vector<Member> members_;
  std::vector<RegionFacts> groups_;
  std::vector<std::int32_t> parents_;
};

}  // namespace tilewave::detail
