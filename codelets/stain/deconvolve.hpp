#pragma once

#include <array>

#include "tilewave/graph/node.hpp"

/// These take 8-bit RGB. A channel's optical density is -log10(value / 255), where 0 counts as 1.
namespace tilewave {

/// How much red, green and blue each of two stains absorbs. Only the proportions count.
struct Stains {
  std::array<double, 3> first;
  std::array<double, 3> second;
};

constexpr Stains haematoxylin_and_eosin{{0.65, 0.70, 0.29}, {0.216, 0.801, 0.558}};
constexpr Stains haematoxylin_and_dab{{0.65, 0.70, 0.29}, {0.268, 0.570, 0.776}};

/// Three channels of `float32`: the optical density of each stain, and what neither explains.
Image deconvolve(const Image& rgb, const Stains& stains = haematoxylin_and_eosin);
/// The same, with the stains that `estimate_stains` finds in the sample.
Image deconvolve(const Image& rgb, const Image& sample);

/// The first or the second of those channels, as `uint8` in 128ths.
Image stain_density(const Image& rgb, const Stains& stains, int index);

/// The offset, plus the weighted optical densities of red, green and blue, as `uint8`.
Image weigh_densities(const Image& rgb, const std::array<double, 3>& weights, double offset = 0);

/// Macenko's estimate of haematoxylin and eosin, from at most 2^18 evenly spread pixels. Its eight
/// numbers are the two unit vectors, then the 99th percentile of each one's density. A stain that
/// cannot be made out gets its usual vector, and NaN.
Statistic estimate_stains(const Image& rgb);

}  // namespace tilewave
