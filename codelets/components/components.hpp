#pragma once

#include <limits>

#include "tilewave/graph/node.hpp"

/// Filters on the connected components of binary images. A component may be of any size.
namespace tilewave {

/// Sets the background that is not connected to the image's border.
Image fill_holes(const Image& mask, Connectivity background = Connectivity::four);

/// Keeps the components that hold a pixel of `seeds`.
Image select_seeded(const Image& mask, const Image& seeds,
                    Connectivity connectivity = Connectivity::eight);

/// In pixels: at_least <= area < below.
struct AreaRange {
  double at_least = 0;
  double below = std::numeric_limits<double>::infinity();
};

Image filter_by_area(const Image& mask, const AreaRange& range,
                     Connectivity connectivity = Connectivity::eight);

}  // namespace tilewave
