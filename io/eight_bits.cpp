#include "tilewave/io/eight_bits.hpp"

#include <bit>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/io/bad_tiles.hpp"

namespace tilewave {
namespace {

unsigned white_of(const ImageSource& source) {
  constexpr Index across = 8;
  constexpr Index side = 64;
  const int level = source.level_for({across * side, across * side});
  const ImageInfo& image = source.info().levels[level];
  const detail::TileGrid grid(
      image.size, Size{divide_up(image.size.width, across), divide_up(image.size.height, across)});
  std::vector<std::uint16_t> samples;
  Scratch scratch;
  for (Index cell = 0; cell < grid.count(); ++cell) {
    const Scratch::Scope scope(scratch);
    const Box box = grid.box(cell);
    const Point middle = box.begin + Point{(box.width() - side) / 2, (box.height() - side) / 2};
    const View patch =
        scratch.image(intersection(box, Box::at(middle, {side, side})), image.format);
    read_around_bad_tiles(source, level, patch, scratch, [](const Box&) {});
    const std::span values(patch.row<std::uint16_t>(0), patch.plane_stride / 2);
    // What was not scanned is filled with the extremes.
    std::copy_if(values.begin(), values.end(), std::back_inserter(samples),
                 [](std::uint16_t value) { return value > 0 && value < UINT16_MAX; });
  }
  if (samples.empty()) return UINT16_MAX;
  // A few hot pixels say nothing.
  const auto brightest = samples.end() - 1 - std::ssize(samples) / 2000;
  std::nth_element(samples.begin(), brightest, samples.end());
  return std::max(255U, std::bit_ceil(*brightest + 1U) - 1);
}

SourceInfo narrowed(SourceInfo info) {
  for (ImageInfo& level : info.levels) level.format.type = SampleType::uint8;
  return info;
}

class EightBits final : public ImageSource {
 public:
  explicit EightBits(SourcePtr deep)
      : ImageSource(narrowed(deep->info())), deep_(std::move(deep)), table_(1 << 16, 255) {
    const unsigned white = white_of(*deep_);
    for (unsigned value = 0; value < white; ++value)
      table_[value] = (255 * value + white / 2) / white;
  }

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    const Scratch::Scope scope(scratch);
    const View deep = scratch.image(pixels.box, deep_->info().levels[level].format);
    Index decodes = 0;
    try {
      decodes = deep_->read(level, deep, scratch);
    } catch (BadTileError& error) {
      error.background = Pixel(pixels.format, 255);
      throw;
    }
    for (Index y = 0; y < pixels.height(); ++y) {
      const auto* row = deep.row<std::uint16_t>(y);
      std::transform(row, row + pixels.width() * pixels.format.channels,
                     pixels.row<std::uint8_t>(y),
                     [&](std::uint16_t value) { return table_[value]; });
    }
    return decodes;
  }

 private:
  SourcePtr deep_;
  std::vector<std::uint8_t> table_;
};

}  // namespace

SourcePtr in_eight_bits(SourcePtr source) {
  const ImageInfo& image = source->info().levels[0];
  if (image.format != PixelFormat{SampleType::uint16, 3} || image.size.depth > 1) return source;
  return std::make_shared<EightBits>(std::move(source));
}

}  // namespace tilewave
