#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Where a bright-field overview, in 8-bit RGB, shows more than bare glass; for `keep_where`.
///
/// Stain darkens at least one channel, so a pixel is judged by its darkest. It is tissue if that is
/// well below the glass, taken as the 95th percentile, or is dark by any standard, since the
/// overview may show no glass at all. The mask is widened by two pixels to keep thin edges.
Image tissue_mask(const Image& overview);

}  // namespace tilewave
