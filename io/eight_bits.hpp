#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave {

/// A flat bright-field image of 16 bits, scaled to 8; any other as it is. Cameras fill 10, 12 or 14
/// of those bits, and seldom say so. A sample of the pixels tells how many.
SourcePtr in_eight_bits(SourcePtr source);

}  // namespace tilewave
