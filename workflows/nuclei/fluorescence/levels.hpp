#pragma once

#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

/// The values that a nuclear stain spans, whatever the exposure and the bits of the camera.
struct GlowRange {
  /// From a sample of the stain's channel, in `float32`.
  static GlowRange of(const Raster& sample);

  double background = 0;
  double range = 1;
};

/// The channel as `fluorescence_model` takes it, in `uint8`.
Image fluorescence_levels(const Image& glow, const GlowRange& range);

}  // namespace tilewave
