#pragma once

#include "tilewave/graph/node.hpp"

/// Tests that give binary images, and their logic. Tests take one channel of any numeric type.
/// NaN passes only `!=`.
namespace tilewave {

Image operator>(const Image& image, double value);
Image operator>=(const Image& image, double value);
Image operator<(const Image& image, double value);
Image operator<=(const Image& image, double value);
Image operator==(const Image& image, double value);
Image operator!=(const Image& image, double value);

/// These compare with the statistic's first number.
Image operator>(const Image& image, const Statistic& level);
Image operator<(const Image& image, const Statistic& level);

/// Where a > factor * b, without overflow. The factor is from 1 to 255.
Image exceeds(const Image& a, const Image& b, int factor);
Image operator>(const Image& a, const Image& b);

Image operator&(const Image& a, const Image& b);
Image operator|(const Image& a, const Image& b);
Image operator~(const Image& mask);

}  // namespace tilewave
