#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// Gives grey or RGB in 8 or 16 bits. Transparent pixels are shown on white, unless the
/// stored values are wanted.
SourcePtr open_png(const std::filesystem::path& path, bool stored_values);

/// Takes one or three channels of `uint8` or `uint16`.
std::vector<std::byte> encode_png(const ConstView& pixels);

}  // namespace tilewave::detail
