#pragma once

#include <span>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/core/runtime/link.hpp"

/// The two ways to sweep whole lines on several ranks, each with an estimate of its time.
namespace tilewave::detail {

struct LineWork {
  /// The way back repeats the way forward, and so takes longer.
  static constexpr double forward_share = 0.6;
  static constexpr double copy_seconds_per_byte = 0.15e-9;

  TileGrid grid;
  std::span<const int> owner;  ///< For each tile.
  std::vector<Axis> axes;
  int ranks = 1;
  Index workers = 1;  ///< Of each rank.
  Link link;
  double seconds_per_pixel = 0;  ///< Of the way back along one axis.
  Index input_bytes = 0;         ///< These two are for a pixel.
  Index output_bytes = 0;
  Index carry_bytes = 0;  ///< For a line.
};

/// The sweeps of the tiles, in the order in which they are expected to begin. Ranks wait for each
/// other after each batch of tasks, so any other order would stall the pipeline.
struct Pipeline {
  struct Stage {
    Index tile;
    int axis;  ///< Its place among the work's.
    bool is_backward;
  };
  std::vector<Stage> stages;
  double seconds = 0;
};

Pipeline plan_pipeline(const LineWork& work);

/// The bundles of `TileGrid::in_lines`, each with a rank that has a part of it already. The ranks
/// take turns. An axis that is one tile long has none.
struct Slicing {
  struct Bundle {
    Index number;
    int axis;
    int rank;
  };
  std::vector<Bundle> bundles;
  double seconds = 0;
  Index bytes = 0;  ///< That the fullest rank holds at once.
};

Slicing plan_slicing(const LineWork& work);

}  // namespace tilewave::detail
