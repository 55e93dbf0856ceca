#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Channels count from 0.
Image channel(const Image& image, int index);

/// Of 8-bit RGB: (77 R + 150 G + 29 B + 128) / 256, rounded down. The weights are Rec. 601's.
Image grey(const Image& rgb);

}  // namespace tilewave
