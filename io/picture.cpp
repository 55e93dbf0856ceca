#include "tilewave/io/picture.hpp"

#include <fmt/core.h>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {

void check_picture(const std::filesystem::path& path, const ImageInfo& image,
                   const PictureLimits& limits) {
  const Size size = image.size;
  const PixelFormat stored = stored_format(image.format);
  const bool format_fits = (stored.channels == 1 || stored.channels == 3) &&
                           (stored.type == SampleType::uint8 ||
                            (limits.holds_16_bits && stored.type == SampleType::uint16));
  const bool size_fits = size.depth == 1 && stored.bytes(size) <= Index{1} << 30 &&
                         std::max(size.width, size.height) <= limits.longest_side;
  if (!format_fits || !size_fits) {
    throw UsageError(fmt::format("{}: {} pixels of {} do not fit a {} file; write .ome.tif instead",
                                 path.string(), to_string(size), to_string(image.format),
                                 limits.name));
  }
}

std::vector<std::byte> encode_whole(const WholeImageSink& sink, const ConstView& pixels) {
  Scratch scratch;
  return sink.encode(as_stored(pixels, scratch));
}

ConstView as_stored(const ConstView& pixels, Scratch& scratch) {
  if (!pixels.format.is_binary()) return pixels;
  const View expanded = scratch.image(pixels.box, grey_format);
  for_each_row(pixels, [&](Index y, Index z) {
    const Word* source = pixels.row<Word>(y, z);
    auto* target = expanded.row<std::uint8_t>(y, z);
    for (Index x = 0; x < pixels.width(); ++x) target[x] = bits::test(source, x) ? 255 : 0;
  });
  return expanded;
}

}  // namespace tilewave::detail
