#pragma once

#include "tilewave/core/sections.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// How a TIFF directory says that its JPEG tiles are coded. A stream's own markers overrule it.
enum class JpegColours { unstated, rgb, ycbcr };

/// Decodes the part of a stream that `pixels` covers. `stream_box` is where the stream's pixels
/// lie in the image; it may have more. `tables` are those that a TIFF's tiles share, if any.
/// With a `reduction` of 2, both are of the image at half its size.
void decode_jpeg(ConstBytes stream, ConstBytes tables, JpegColours colours, const Box& stream_box,
                 const View& pixels, Scratch& scratch, int reduction = 1);

/// Whether a stream itself shows that it is YCbCr, whatever its container says.
bool is_plainly_ycbcr(ConstBytes stream);

/// Takes 8-bit grey or RGB.
std::vector<std::byte> encode_jpeg(const ConstView& pixels, int quality, JpegColours colours);

SourcePtr open_jpeg(const std::filesystem::path& path);

}  // namespace tilewave::detail
