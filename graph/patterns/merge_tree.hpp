#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// The exact sums of a set of pixels. Channels that the image lacks are 0.
struct ColourSums {
  static constexpr int most_channels = 3;

  Index area = 0;
  std::array<Index, most_channels> sums{};

  constexpr ColourSums& operator+=(const ColourSums& other) {
    area += other.area;
    for (int channel = 0; channel < most_channels; ++channel) sums[channel] += other.sums[channel];
    return *this;
  }
};

struct Region {
  Index id = 0;
  ColourSums guide;
  ColourSums values;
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
///
/// With regions that merge if their means differ by less than 3, one row of two tiles goes:
///
///     pixels                  1  2  9  9 | 8  8  2  1
///     blocks of 2, `cpu`      a  a  b  b | c  c  d  d
///     blocks of 4, `cpu`      a  a  b  b | c  c  d  d     1.5 and 9 stay apart
///     blocks of 8, `merges`   a  a  b  b | b  b  d  d     9 and 8 merge
///
/// Above the tiles, only their sides and the sums of the regions on them go up a tree of 2 x 2
/// blocks, and each whole region's sums come back down. Each round of absorption, and the
/// numbering, is one more such pass. A region is known everywhere by its first pixel.
struct MergeTree {
  static constexpr Index largest_tile = 8192;

  /// Runs the levels within a tile, on the guide alone. It writes `int32` labels, from 0 to below
  /// the number of the tile's pixels.
  std::function<void(const KernelCall&)> cpu;
  std::function<void(const CudaCall&)> cuda;
  /// Decides above the tiles, as the kernels do within them.
  std::function<bool(const ColourSums&, const ColourSums&)> merges;
  /// Afterwards, all smaller regions join their nearest neighbours at once, in as many rounds as it
  /// takes.
  Index min_size = 0;
  /// Below 0 if `a` is nearer than `b`. On a tie, the one whose first pixel comes first is taken.
  std::function<int(const ColourSums& small, const ColourSums& a, const ColourSums& b)> compare;

  Traits traits() const {
    const auto check_format = [](PixelFormat format) {
      const bool fits =
          format.type == SampleType::uint8 && format.channels <= ColourSums::most_channels;
      return fits ? nullptr : "takes uint8 with up to 3 channels";
    };
    return {.inputs = {.first = {Takes::numbers, Takes::numbers},
                       .same_format = true,
                       .fault_of = check_format},
            .result = NodeKind::regions,
            .phases = 1,
            .has_cuda = cuda != nullptr,
            .largest_power_of_two_tile = largest_tile};
  }
};

}  // namespace tilewave
