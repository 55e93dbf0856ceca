#pragma once

#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/io/tiff/page.hpp"

namespace tilewave::detail {

/// The format of the picture that a viewer shows: palettes and inks become RGB, alpha is shown on
/// white, and odd bit depths widen. Throws, naming the feature, for a page that is not supported.
PixelFormat shown_format(const TiffPage& page, const std::filesystem::path& path);

bool is_jpeg2000(const TiffPage& page);

/// Decodes one tile or strip through libtiff or OpenJPEG, as far as it lies in the image.
Raster decode_chunk(TiffHandle& file, const TiffPage& page, Index chunk, PixelFormat shown);

}  // namespace tilewave::detail
