#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Where a bright-field overview, in 8-bit RGB, shows stained tissue; for `keep_where`. It keeps
/// pale tissue and single coloured pixels, and leaves out pen marks, and grey things such as dust
/// and the edges of a coverslip. docs/nuclei.md has the rules.
Image tissue_mask(const Image& overview);

}  // namespace tilewave
