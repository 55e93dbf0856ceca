#pragma once

#include <functional>

#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

struct SegmenterOptions {
  /// The function sees squares of this side from the image's corner on, whatever the tiles.
  Index block = 512;
  /// And so many pixels around them, as far as the image goes. No object may be wider or higher.
  Index halo = 64;
  bool leaves_out_larger = false;  ///< Else such an object fails the run, where it would be cut.
};

/// Gives labels in one channel, as large as the pixels that it gets. 0 is the background.
using Segmenter = std::function<Raster(const ConstView& pixels)>;

/// The objects that a function of your own finds in a flat image, on the CPU and on several threads
/// at once. It is not asked about pixels that are all alike.
///
/// A block gives the objects whose centroids lie in it or just beside it. Where two blocks
/// disagree, the larger object wins the common pixels, and the other goes if that leaves it less
/// than half.
Objects segment_with(const std::string& name, const Image& image, const Segmenter& segmenter,
                     const SegmenterOptions& options = {});

}  // namespace tilewave
