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

void halve(const ConstView& pixels, const View& half, bool as_classes) {
  const Index channels = pixels.format.channels;
  visit_sample_type(pixels.format.type, [&]<class T>(T) {
    using Sum = std::conditional_t<std::is_floating_point_v<T>, double, Index>;
    for_each_row(half, [&](Index y, Index z) {
      const T* upper = pixels.row<T>(2 * y, z);
      const T* lower = pixels.row<T>(std::min(2 * y + 1, pixels.height() - 1), z);
      T* target = half.row<T>(y, z);
      for (Index x = 0; x < half.width(); ++x) {
        const Index right = 2 * x + 1 < pixels.width() ? channels : 0;
        for (Index at = 2 * x * channels; at < (2 * x + 1) * channels; ++at) {
          const Sum sum = Sum{upper[at]} + upper[at + right] + lower[at] + lower[at + right];
          if constexpr (std::is_floating_point_v<T>) {
            *target++ = static_cast<T>(sum / 4);
          } else {
            *target++ = as_classes ? upper[at] : static_cast<T>((sum + 2) >> 2);
          }
        }
      }
    });
  });
}

}  // namespace tilewave::detail
