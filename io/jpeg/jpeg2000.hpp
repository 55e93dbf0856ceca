#pragma once

#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// What a stream must hold. It may have more pixels.
struct Jpeg2000Shape {
  Size size;
  int samples = 1;
  bool is_ycbcr = false;  ///< Whether its container says so.
};

/// Decodes a bare stream or a JP2 file into interleaved samples, with colours as RGB.
std::vector<std::int32_t> decode_jpeg2000(ConstBytes stream, const Jpeg2000Shape& shape);

}  // namespace tilewave::detail
