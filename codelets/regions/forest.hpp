#pragma once

#include "tilewave/codelets/regions/likeness.hpp"
#include "tilewave/graph/patterns/seam.hpp"

namespace tilewave::detail {

/// The regions of one tile. A pixel's label leads through the parents to its region.
struct RegionForest {
  /// Doubles hold a tile's sums exactly, and need no conversion to be compared.
  struct Sums {
    double area;
    std::array<double, ColourSums::most_channels> sums;
  };

  TILEWAVE_HOST_DEVICE std::int32_t root(std::int32_t region) const {
    while (parents[region] != region) region = parents[region];
    return region;
  }

  /// The smaller region goes under the larger, which keeps the paths short.
  TILEWAVE_HOST_DEVICE void meet(std::int32_t one, std::int32_t other) const {
    const std::int32_t a = root(one);
    const std::int32_t b = root(other);
    if (a == b || !likeness.merges<__int128>(regions[a], regions[b])) return;
    const std::int32_t larger = regions[a].area < regions[b].area ? b : a;
    const std::int32_t smaller = a + b - larger;
    parents[smaller] = larger;
    regions[larger].area += regions[smaller].area;
    for (int channel = 0; channel < ColourSums::most_channels; ++channel)
      regions[larger].sums[channel] += regions[smaller].sums[channel];
  }

  /// Joins what lies left of `corner`, or above it, to what begins there. It counts from the tile's
  /// own corner, and the seam ends with the tile.
  TILEWAVE_HOST_DEVICE void join(Point corner, Axis across, Index length) const {
    if (corner.x >= labels.width() || corner.y >= labels.height()) return;
    const Index row = labels.row_stride / Index{sizeof(std::int32_t)};
    const bool is_upright = across == Axis::x;
    const Index room = is_upright ? labels.height() - corner.y : labels.width() - corner.x;
    const std::int32_t* after = labels.row<std::int32_t>(corner.y) + corner.x;
    walk_seam(after - (is_upright ? 1 : row), after, is_upright ? row : 1,
              length < room ? length : room,
              [this](std::int32_t a, std::int32_t b) { meet(a, b); });
  }

  void join_quarters(Point corner, Index half) const {
    join(corner + Point{half, 0}, Axis::x, half);
    join(corner + Point{half, half}, Axis::x, half);
    join(corner + Point{0, half}, Axis::y, 2 * half);
  }

  Likeness likeness;
  View labels;
  std::int32_t* parents;
  Sums* regions;
};

namespace cpu {
void sweep_regions(Likeness likeness, const KernelCall& call);
}

namespace cuda {
void sweep_regions(Likeness likeness, const CudaCall& call);
}

}  // namespace tilewave::detail
