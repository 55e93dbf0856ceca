#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Blurs each channel and slice of any type but `int32`, and keeps the type. `sigma` is in pixels,
/// and the kernel ends at three times that, rounded up. Beyond the image, its border repeats.
Image gaussian(const Image& image, double sigma);

}  // namespace tilewave
