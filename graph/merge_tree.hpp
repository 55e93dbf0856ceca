#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tilewave/graph/kernel.hpp"

namespace tilewave {

/// The exact sums of a set of pixels. Channels that the image lacks are 0.
struct Shade {
  static constexpr int most_channels = 3;

  Index area = 0;
  std::array<Index, most_channels> sums{};

  constexpr Shade& operator+=(const Shade& other) {
    area += other.area;
    for (int channel = 0; channel < most_channels; ++channel) sums[channel] += other.sums[channel];
    return *this;
  }
};

struct Region {
  Index id = 0;
  Shade guide;
  Shade values;
  Index sum_x = 0;  ///< Over its pixels.
  Index sum_y = 0;
};

/// Regions that grow from single pixels, as ever larger blocks are joined. The inputs are flat
/// images of one format, of `uint8`: a guide that decides, and values that are summed too.
///
/// Blocks have powers of two as sides, and are anchored at the origin. Each level joins them side
/// by side, and then those pairs one above the other. A seam is walked twice, from its start: over
/// the pixels that face each other, then over the diagonals, at each place first the one that leads
/// on from the left or upper block. So the tiles' side is rounded down to a power of two.
struct MergeTree {
  static constexpr Index largest_tile = 8192;

  /// Runs the levels within a tile, on the guide alone. It writes `int32` labels, from 0 to below
  /// the number of the tile's pixels.
  std::function<void(const KernelCall&)> cpu;
  std::function<void(const CudaCall&)> cuda;
  /// Decides above the tiles, as the kernels do within them.
  std::function<bool(const Shade&, const Shade&)> merges;
  /// Afterwards, all smaller regions join their nearest neighbours at once, in as many rounds as it
  /// takes.
  Index min_size = 0;
  /// Below 0 if `a` is nearer than `b`. On a tie, the one whose first pixel comes first is taken.
  std::function<int(const Shade& small, const Shade& a, const Shade& b)> compare;
};

/// An image in which each region has one value, on the CPU.
struct PaintRegions {
  PixelFormat format;  ///< Numeric.
  std::function<void(const Region&, std::byte* pixel)> cpu;
};

/// A row for each region, on the CPU.
struct MeasureRegions {
  std::vector<std::string> columns;
  std::function<void(const Region&, std::span<double> row)> cpu;
};

}  // namespace tilewave
