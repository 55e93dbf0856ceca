#pragma once

#include "tilewave/core/sections.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// Turns stored pixels as a viewer would. `orientation` is TIFF's and EXIF's, from 1 to 8.
SourcePtr oriented(SourcePtr stored, int orientation);

/// The orientation in an EXIF block that starts at its TIFF header; 1 if there is none.
int exif_orientation(ConstBytes exif);

}  // namespace tilewave::detail
