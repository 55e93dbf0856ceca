#pragma once

#include "tilewave/graph/execution/step.hpp"

namespace tilewave::detail {

/// Of a pyramid's next level, in x and y.
inline Box half_of(const Box& box) {
  return {{box.begin.x / 2, box.begin.y / 2, box.begin.z},
          {divide_up(box.end.x, 2), divide_up(box.end.y, 2), box.end.z}};
}

/// Gathers the pieces in which the levels of a pyramid arrive, into the blocks that are written.
/// The first level comes in the run's tiles, and each other in the halves of the blocks before.
class PyramidBlocks {
 public:
  /// Gets a block once it is complete, and returns its half.
  using Write = std::function<Piece(int level, Index block, const Window&)>;

  PyramidBlocks(const TileGrid& tiles, PixelFormat stored, Write write)
      : pieces_(tiles), stored_(stored), write_(std::move(write)) {}

  void add_level(const TileGrid& blocks) {
    const Size half = half_of(Box::of(blocks.tile_size())).size();
    levels_.push_back({blocks, levels_.empty() ? pieces_ : TileGrid(blocks.image_size(), half)});
  }

  void offer(const Piece& piece, PixelFormat format, int level_index = 0) {
    Level& level = levels_[level_index];
    for (const Index block : level.blocks.tiles_under(piece.box)) {
      const Box box = level.blocks.box(block);
      Window& window = level.incomplete.try_emplace(block, Window{box, format}).first->second;
      window.pieces.push_back(piece);
      if (std::ssize(window.pieces) < level.pieces.cells_under(box).size().pixels()) continue;
      const Piece half = write_(level_index, block, level.incomplete.extract(block).mapped());
      if (level_index + 1 < std::ssize(levels_)) offer(half, stored_, level_index + 1);
    }
  }

 private:
  struct Level {
    TileGrid blocks;
    TileGrid pieces;
    std::map<Index, Window> incomplete;
  };

  TileGrid pieces_;
  PixelFormat stored_;
  Write write_;
  std::vector<Level> levels_;
};

/// One that has a piece of the window, or else any.
inline int rank_for(const Window& window, Index block, int ranks) {
  auto rank = static_cast<int>(block % ranks);
  for (const Piece& piece : window.pieces) {
    if (piece.value.datum) rank = piece.value.datum->owner();
  }
  return rank;
}

}  // namespace tilewave::detail
