#pragma once

#include <filesystem>
#include <vector>

#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

bool is_picture_path(const std::filesystem::path& path);
/// Throws a `UsageError` if the file's format cannot hold such an image.
void check_picture(const std::filesystem::path& path, Size size, PixelFormat format);
std::vector<std::byte> encode_picture(const std::filesystem::path& path, const ConstView& pixels);

/// Files have no binary type here, since viewers handle it badly.
constexpr PixelFormat stored_format(PixelFormat format) {
  return format.type == SampleType::binary ? grey_format : format;
}
/// The same pixels in that format: a binary image as 0 and 255, in scratch memory.
ConstView as_stored(const ConstView& pixels, Scratch& scratch);

}  // namespace tilewave::detail
