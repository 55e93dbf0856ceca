#pragma once

#include "tilewave/core/array.hpp"
#include "tilewave/core/pixels/border.hpp"
#include "tilewave/graph/node.hpp"

/// Linear filters on each channel of any numeric type. They compute in `float32`, and give that.
namespace tilewave {

/// True convolution, which mirrors the kernel. Its centre is at half its size, rounded down, and
/// its zeros are passed over, even where they lie on NaN.
Image convolve(const Image& image, const Array& kernel, const Border& border = {});

/// By the product of three rows of weights, one axis after the other.
Image convolve_separable(const Image& image, const Array& along_x, const Array& along_y,
                         const Array& along_z = {1}, const Border& border = {});

}  // namespace tilewave
