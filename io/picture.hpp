#pragma once

#include "tilewave/io/format.hpp"

namespace tilewave::detail {

/// What a format of flat pictures in grey or RGB can hold.
struct PictureLimits {
  const char* name;
  bool holds_16_bits = false;
  Index longest_side = INT32_MAX;
};

/// Throws a `UsageError` if the image is beyond those.
void check_picture(const std::filesystem::path& path, const ImageInfo& image,
                   const PictureLimits& limits);
std::vector<std::byte> encode_whole(const WholeImageSink& sink, const ConstView& pixels);

/// Files have no binary type here, since viewers handle it badly.
constexpr PixelFormat stored_format(PixelFormat format) {
  return format.type == SampleType::binary ? grey_format : format;
}
/// The same pixels in that format: a binary image as 0 and 255, in scratch memory.
ConstView as_stored(const ConstView& pixels, Scratch& scratch);

/// Masks and `int32` labels.
constexpr bool holds_classes(PixelFormat format) {
  return format.is_binary() || format.type == SampleType::int32;
}
/// In x and y, for a pyramid. Classes keep every other pixel, and other images are averaged.
void halve(const ConstView& pixels, const View& half, bool as_classes);

}  // namespace tilewave::detail
