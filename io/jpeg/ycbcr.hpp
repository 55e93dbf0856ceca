#pragma once

#include "tilewave/core/pixels/pixel.hpp"

namespace tilewave::detail {

/// In place, as JPEG defines it, for samples from 0 to `full`.
template <class T>
void ycbcr_to_rgb(T* pixel, double full) {
  const double luma = pixel[0];
  const double blue = pixel[1] - (full + 1) / 2;
  const double red = pixel[2] - (full + 1) / 2;
  for (const double value :
       {luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue})
    *pixel++ = saturate<T>(std::clamp(value, 0.0, full));
}

}  // namespace tilewave::detail
