#pragma once

#include "tilewave/io/tiff/page.hpp"

namespace tilewave::detail {

struct TiffLevel {
  Size size;  ///< What the image takes of its pages, which may be padded.
  std::vector<TiffPage> planes;
};

/// Of pages that may be reduced copies of these planes, those that can be placed, largest first.
std::vector<TiffLevel> find_levels(const std::vector<TiffPage>& planes,
                                   std::vector<TiffPage> candidates);

}  // namespace tilewave::detail
