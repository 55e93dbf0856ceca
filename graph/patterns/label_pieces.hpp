#pragma once

#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave::detail {

/// Numbers the connected components of a binary image or volume, in raster order.
///
/// Each tile finds its own pieces, and small tasks compare the faces of neighbours. Every rank then
/// learns where pieces begin and which of them touch, and so knows all the numbers. That takes
/// 28 bytes for each row of a tile in which a piece begins, and for each piece on a face.
struct LabelPieces {
  Connectivity connectivity = Connectivity::eight;

  static Traits traits() {
    return {.inputs = {.first = {Takes::mask}},
            .format = PixelFormat{SampleType::int32},
            .phases = 1,
            .takes_volumes = true};
  }
};

}  // namespace tilewave::detail
