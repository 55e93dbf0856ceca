#pragma once

#include "tilewave/graph/node.hpp"

/// These take one channel of `uint8`.
namespace tilewave {

/// 256 numbers: how many pixels have each value.
Statistic histogram(const Image& image);

/// One number: the lowest value that at least this share of the pixels do not exceed.
Statistic quantile(const Image& image, double share);

}  // namespace tilewave
