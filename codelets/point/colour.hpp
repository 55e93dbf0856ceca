#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Channels count from 0.
Image channel(const Image& image, int index);
Image channel(const Image& image, const std::string& name);

/// Of 8-bit RGB: (77 R + 150 G + 29 B + 128) / 256, rounded down. The weights are Rec. 601's.
Image grey(const Image& rgb);

/// From 8-bit RGB to `float32`, and back: the hue in degrees, then saturation and value from 0
/// to 1.
Image rgb_to_hsv(const Image& rgb);
Image hsv_to_rgb(const Image& hsv);
/// The same for CIE L*a*b* under D65, with L* from 0 to 100. The RGB is taken to be sRGB.
Image rgb_to_lab(const Image& rgb);
Image lab_to_rgb(const Image& lab);

}  // namespace tilewave
