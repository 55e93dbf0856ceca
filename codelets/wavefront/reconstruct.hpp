#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Reconstruction by dilation (Vincent, 1993): the marker, cut to the mask, spreads for as long as
/// the mask lets it. Both have one channel of the same type, which may be binary. Nothing spreads
/// through a NaN in the mask.
Image reconstruct(const Image& marker, const Image& mask,
                  Connectivity connectivity = Connectivity::eight);

/// Lowers every peak by `height`, which levels those that stand out by no more: the reconstruction
/// of `image - height` under `image`.
Image h_maxima(const Image& image, double height, Connectivity connectivity = Connectivity::eight);

}  // namespace tilewave
