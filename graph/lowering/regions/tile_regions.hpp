#pragma once

#include "tilewave/graph/lowering/regions/block_regions.hpp"

namespace tilewave::detail {

/// A tile's pixels, in raster order, as runs that end with their rows.
struct RegionRuns {
  std::vector<std::uint16_t> lengths;
  std::vector<std::int32_t> pieces;
};

/// What a tile keeps from pass to pass. A piece is a region as the tile's own levels left it, and a
/// part is those pieces that are known to be in one region.
struct TileRegions {
  struct Contact {
    std::int32_t from;  ///< Small, as far as the tile knows.
    std::int32_t to;
  };

  static TileRegions of_labels(const ConstView& labels, const ConstView& guide,
                               const ConstView& values, const Box& image, Index min_size,
                               RegionRuns& runs, Scratch& scratch);
  static TileRegions load(ConstBytes bytes);
  std::vector<std::byte> bytes() const;

  /// Takes in the facts of the whole regions of the first parts, which are the open ones.
  /// Afterwards each region has one part. Returns the whole facts of all.
  std::vector<RegionFacts> complete(std::span<const RegionFacts> verdicts);
  /// Merges parts. Contacts that no round will need are dropped.
  void regroup(const std::vector<std::int32_t>& new_part, std::vector<RegionFacts> new_parts,
               Index min_size);

  std::vector<RegionFacts> parts;
  std::vector<std::int32_t> part_of_piece;
  std::vector<Contact> contacts;
  BlockRegions::Sides sides;
};

/// A tile of a node of regions: runs, and the whole facts of the regions that they belong to.
struct RegionsView {
  explicit RegionsView(ConstBytes bytes) {
    SectionReader reader(bytes);
    regions = reader.next<RegionFacts>();
    run_lengths = reader.next<std::uint16_t>();
    run_regions = reader.next<std::int32_t>();
  }

  std::span<const RegionFacts> regions;
  std::span<const std::uint16_t> run_lengths;
  std::span<const std::int32_t> run_regions;
};

}  // namespace tilewave::detail
