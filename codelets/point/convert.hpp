#pragma once

#include "tilewave/core/array.hpp"
#include "tilewave/graph/node.hpp"

/// Samples in other types and other places.
namespace tilewave {

/// Keeps the values: integers round, halves upwards, and saturate, and NaN becomes 0. A mask gives
/// 0 and 1. One channel becomes a mask where it is not 0.
Image cast(const Image& image, SampleType type);

/// Each sample of `uint8` or `uint16` gives its entry of the table, or the last if there is none.
/// The entries are cast to `type`.
Image look_up(const Image& image, const Array& table, SampleType type);

/// `a` where the mask is set, and `b` elsewhere. They agree in type and channels.
Image select(const Image& mask, const Image& a, const Image& b);

/// The channels of all the images, which are of one numeric type.
Image join_channels(const std::vector<Image>& images);

}  // namespace tilewave
