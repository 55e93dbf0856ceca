#pragma once

#include "tilewave/graph/node.hpp"

/// Numbers about all samples of an image, of any type and in all its channels. A mask counts as 0
/// and 1. NaN is left out; where that leaves nothing, the result is NaN, or a sum of 0. No result
/// depends on the tiles, even in its last bit.
namespace tilewave {

Statistic minimum(const Image& image);
Statistic maximum(const Image& image);
/// Those two, from one pass.
Statistic extremes(const Image& image);

Statistic sum(const Image& image);
Statistic mean(const Image& image);
/// The mean squared distance from the mean.
Statistic variance(const Image& image);
/// Its square root.
Statistic deviation(const Image& image);

/// Up to 4096 bins of one width. Each includes its start, and the last also its end.
struct Bins {
  int count = 256;
  double lowest = 0;
  double highest = 256;
};

/// How many samples lie in each bin. By default, that is one for each value of `uint8`.
Statistic histogram(const Image& image, const Bins& bins = {});

/// The lowest sample that at least this share of them do not exceed. It takes two passes over 16
/// bits, and three over 32.
Statistic quantile(const Image& image, double share);

/// The threshold of Otsu (1979); the brighter class lies above it. Floats are counted in 256 bins
/// between their extremes, which must be finite. Integers are counted exactly, or in 4096 bins if
/// they span more values.
Statistic otsu(const Image& image);

}  // namespace tilewave
