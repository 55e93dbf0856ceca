#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave {

/// An imitation of an H&E slide at 0.5 um per pixel: a piece of tissue on glass, with gaps, nuclei
/// of varying density, and red cells. Any region is drawn on demand, so the size costs no memory.
SourcePtr synthetic_slide(Size size, std::uint64_t seed = 1);

}  // namespace tilewave
