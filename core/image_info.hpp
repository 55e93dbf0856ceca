#pragma once

#include <optional>

#include "tilewave/core/pixel.hpp"

namespace tilewave {

/// A real number for each of the first two axes.
struct PerAxis {
  double x = 0;
  double y = 0;

  friend bool operator==(const PerAxis&, const PerAxis&) = default;
};

/// All that is known of an image before any pixel is computed.
struct ImageInfo {
  Size size;
  PixelFormat format;
  std::optional<PerAxis> mpp;  ///< Micrometres per pixel.
  /// The corner (x, y) of a pixel lies at `origin + scale * (x, y)` in the full-resolution image
  /// that this one was cut or resampled from.
  PerAxis origin;
  PerAxis scale{1, 1};

  ImageInfo with_format(PixelFormat other) const { return {size, other, mpp, origin, scale}; }

  /// The same field of view in another number of pixels.
  ImageInfo resampled(Size other) const {
    const PerAxis factor{static_cast<double>(size.width) / static_cast<double>(other.width),
                         static_cast<double>(size.height) / static_cast<double>(other.height)};
    ImageInfo result{other, format, mpp, origin, {scale.x * factor.x, scale.y * factor.y}};
    if (mpp) result.mpp = {mpp->x * factor.x, mpp->y * factor.y};
    return result;
  }

  PerAxis to_full_resolution(PerAxis at) const {
    return {origin.x + at.x * scale.x, origin.y + at.y * scale.y};
  }
};

}  // namespace tilewave
