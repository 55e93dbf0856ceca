#pragma once

#include <vector>

#include "tilewave/core/objects/run_components.hpp"

/// The connected components within one tile of an image or volume.
namespace tilewave::detail {

struct PieceRun {
  std::int32_t z;
  Run run;
  std::int32_t piece;
};

/// A piece that touches a face of the tile, or all the others that begin next in one row.
struct PieceGroup {
  Index first;  ///< Its first voxel's place in the volume, in raster order.
  std::int32_t tile;
  std::int32_t pieces;
};

/// Both lists are in raster order, and so are the pieces' numbers.
struct TilePieces {
  TilePieces(const ConstView& mask, Size volume, Connectivity connectivity, Scratch& scratch);

  std::vector<PieceRun> runs;
  std::vector<PieceGroup> groups;
  std::vector<std::int32_t> group_of_piece;
};

/// The faces of a tile, each with 1 more than the group of each voxel, or 0. In a flat image, they
/// are its four sides.
class Faces {
 public:
  Faces(const Box& tile, Size volume);

  Index bytes() const;
  void paint(const TilePieces& pieces, std::byte* stored) const;
  /// The voxels that lie next to another tile.
  ConstView towards(const Box& other, const std::byte* stored) const;

 private:
  Box tile_;
  Box inner_;
  std::vector<Box> faces_;
};

/// The distinct pairs of groups that touch, from the faces of two neighbours.
std::vector<std::pair<std::int32_t, std::int32_t>> touching_groups(const ConstView& own,
                                                                   const ConstView& theirs,
                                                                   Connectivity connectivity);

}  // namespace tilewave::detail
