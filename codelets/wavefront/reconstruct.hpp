#pragma once

#include "tilewave/graph/node.hpp"

/// Reconstruction (Vincent, 1993), and what follows from it, on one channel of an image or a
/// volume. NaN stays, and nothing spreads through it.
namespace tilewave {

/// By dilation: the marker, cut to the mask, spreads for as long as the mask lets it. Both are of
/// the same type, which may be binary.
Image reconstruct(const Image& marker, const Image& mask,
                  Connectivity connectivity = Connectivity::eight);

/// The same for low values: the marker, raised to the mask, sinks as far as the mask lets it.
Image reconstruct_by_erosion(const Image& marker, const Image& mask,
                             Connectivity connectivity = Connectivity::eight);

/// Raises each basin that does not reach the image's border to the level at which it overflows.
Image fill_basins(const Image& image, Connectivity connectivity = Connectivity::four);

/// Lowers every peak by `height`, which levels those that stand out by no more: the reconstruction
/// of `image - height` under `image`.
Image h_maxima(const Image& image, double height, Connectivity connectivity = Connectivity::eight);
/// Raises every basin by `depth`, which fills those that are no deeper.
Image h_minima(const Image& image, double depth, Connectivity connectivity = Connectivity::eight);

/// A mask of the plateaus that have only lower neighbours. A constant image has none.
Image regional_maxima(const Image& image, Connectivity connectivity = Connectivity::eight);
Image regional_minima(const Image& image, Connectivity connectivity = Connectivity::eight);

/// A mask of the pixels above `low` that are connected, through such pixels, to one above `high`.
Image hysteresis(const Image& image, double low, double high,
                 Connectivity connectivity = Connectivity::four);

}  // namespace tilewave
