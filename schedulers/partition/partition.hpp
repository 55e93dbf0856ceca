#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// The ways to divide tiles among ranks; docs/clusters.md compares them.
enum class Partitioner {
  automatic,  ///< `curve`, then single tiles are moved and swapped to even out what is left.
  grid,       ///< Rows and columns, by area.
  kd,         ///< Halves along the longer side, by area.
  quad,       ///< Quarters, by area.
  ecb,        ///< Boxes around the work, from which one part after another is cut by cost.
  brb,        ///< Cuts by cost, following the count's prime factors; each part shrinks to its work.
  curve       ///< Stretches of a Hilbert curve, by cost.
};

/// As on the command line, where `automatic` is "auto".
std::string to_string(Partitioner partitioner);
/// Throws a `UsageError` that lists the names.
Partitioner partitioner_named(std::string_view name);

/// One image of a run, as a partitioner sees it.
struct TilesToDivide {
  Size image;
  Size tiles;                      ///< Along each axis.
  std::span<const double> costs;   ///< In raster order, and 0 for an empty tile.
  std::span<const double> speeds;  ///< Of each rank.
};

/// Gives a rank for each tile. -1 leaves a tile to the built-in partitioner, and so does an empty
/// result all of them. It is called on the first rank, once for each size of image.
using OwnPartitioner = std::function<std::vector<int>(const TilesToDivide&)>;

struct Partition {
  std::vector<int> owner;     ///< For each tile, its part. Empty tiles have one too.
  std::vector<double> costs;  ///< For each part.
  /// The time that all would take if perfectly even, over that of the slowest part.
  double balance = 1;
};

/// Divides a grid of `tiles`, whose costs are in raster order, into a part for each speed. Each
/// part's share is in proportion to its speed. A tile of cost 0 is empty.
Partition partition_tiles(Size tiles, std::span<const double> costs, std::span<const double> speeds,
                          Partitioner partitioner = Partitioner::automatic);

}  // namespace tilewave
