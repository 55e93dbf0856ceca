#pragma once

#include "tilewave/codelets/point/arithmetic.hpp"

/// Tests that give binary images, and their logic. Tests take one channel of any numeric type.
/// NaN passes only `!=`.
namespace tilewave {

Image operator>(const Image& a, const Operand& b);
Image operator>=(const Image& a, const Operand& b);
Image operator<(const Image& a, const Operand& b);
Image operator<=(const Image& a, const Operand& b);
Image operator==(const Image& a, const Operand& b);
Image operator!=(const Image& a, const Operand& b);

Image operator>(const Image& a, const Image& b);
Image operator>=(const Image& a, const Image& b);
Image operator<(const Image& a, const Image& b);
Image operator<=(const Image& a, const Image& b);
Image operator==(const Image& a, const Image& b);
Image operator!=(const Image& a, const Image& b);

/// Where a > factor * b, without overflow. The factor is from 1 to 255.
Image exceeds(const Image& a, const Image& b, int factor);

Image operator&(const Image& a, const Image& b);
Image operator|(const Image& a, const Image& b);
Image operator^(const Image& a, const Image& b);
Image operator~(const Image& mask);

}  // namespace tilewave
