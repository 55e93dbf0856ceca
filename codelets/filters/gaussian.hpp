#pragma once

#include "tilewave/core/geometry/lengths.hpp"
#include "tilewave/core/pixels/border.hpp"
#include "tilewave/graph/node.hpp"

/// These take each channel of any numeric type, and compute in `float32`. A flat image has no z
/// axis.
namespace tilewave {

/// Blurs, and keeps the type. `sigma` is in pixels, and the kernel ends at three times that,
/// rounded up.
Image gaussian(const Image& image, const Lengths& sigma, const Border& border = {});

/// A derivative of the blurred image, per pixel, as `float32`: the order {0, 2} is the second along
/// y. The kernel ends at four times `sigma`, rounded.
Image gaussian_derivative(const Image& image, const Lengths& sigma, Point order,
                          const Border& border = {});

}  // namespace tilewave
