#pragma once

#include "tilewave/graph/patterns/merge_tree.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// An image in which each region has one value, on the CPU.
///
/// For a mask of the regions of at least 500 pixels, as `uint8`:
///
///     call.emit(PaintRegions{grey_format, [](const Region& region, std::byte* pixel) {
///       *pixel = std::byte(region.values.area >= 500);
///     }})
///
/// Every tile that holds a part of a region has the whole region's sums, so nothing travels.
struct PaintRegions {
  PixelFormat format;  ///< Numeric.
  std::function<void(const Region&, std::byte* pixel)> cpu;

  Traits traits() const {
    return {.inputs = {.first = {Takes::regions}},
            .format = format,
            .fault = format.is_binary() ? "regions cannot be painted as a mask" : nullptr};
  }
};

}  // namespace tilewave
