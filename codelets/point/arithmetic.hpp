#pragma once

#include "tilewave/graph/node.hpp"

/// These take any type and any number of channels, and keep them. Integers saturate.
namespace tilewave {

/// Mirrors the type's range: 255 - v for `uint8`, -1 - v for signed integers, -v for `float32`.
Image invert(const Image& image);

/// A fraction is rounded for integer images, halves upwards.
Image operator+(const Image& image, double value);
Image operator-(const Image& image, double value);
Image operator-(const Image& a, const Image& b);
Image minimum(const Image& a, const Image& b);

}  // namespace tilewave
