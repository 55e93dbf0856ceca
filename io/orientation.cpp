#include "tilewave/io/orientation.hpp"

namespace tilewave::detail {
namespace {

constexpr bool swaps_axes(int orientation) { return orientation >= 5; }

SourceInfo turned_info(SourceInfo info, int orientation) {
  info.stored_tile = 0;
  if (!swaps_axes(orientation)) return info;
  for (ImageInfo& level : info.levels) {
    std::swap(level.size.width, level.size.height);
    std::swap(level.scale.x, level.scale.y);
    if (level.mpp) std::swap(level.mpp->x, level.mpp->y);
  }
  return info;
}

class OrientedSource final : public ImageSource {
 public:
  OrientedSource(SourcePtr stored, int orientation)
      : ImageSource(turned_info(stored->info(), orientation)),
        stored_(std::move(stored)),
        orientation_(orientation) {}

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    const Scratch::Scope scope(scratch);
    const Size size = stored_->info().levels[level].size;
    const Box corner = Box::at(stored_position(pixels.box.begin, size), {1, 1});
    const Box opposite = Box::at(stored_position(pixels.box.end - Point{1, 1, 1}, size), {1, 1});
    const View stored = scratch.image(hull(corner, opposite), pixels.format);
    const Index decodes = stored_->read(level, stored, scratch);
    const Index bytes = pixels.format.pixel_bytes();
    for (Index y = 0; y < pixels.height(); ++y) {
      for (Index x = 0; x < pixels.width(); ++x) {
        const Point from = stored_position(pixels.box.begin + Point{x, y}, size) - stored.box.begin;
        std::copy_n(stored.row<std::byte>(from.y) + from.x * bytes, bytes,
                    pixels.row<std::byte>(y) + x * bytes);
      }
    }
    return decodes;
  }

 private:
  Point stored_position(Point shown, Size stored) const {
    if (swaps_axes(orientation_)) std::swap(shown.x, shown.y);
    const bool flips_x = orientation_ == 2 || orientation_ == 3 || orientation_ >= 7;
    const bool flips_y =
        orientation_ == 3 || orientation_ == 4 || orientation_ == 6 || orientation_ == 7;
    return {flips_x ? stored.width - 1 - shown.x : shown.x,
            flips_y ? stored.height - 1 - shown.y : shown.y};
  }

  SourcePtr stored_;
  int orientation_;
};

}  // namespace

SourcePtr oriented(SourcePtr stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  return std::make_shared<OrientedSource>(std::move(stored), orientation);
}

int exif_orientation(ConstBytes exif) {
  const bool little_endian = !exif.empty() && exif[0] == std::byte{'I'};
  const auto number = [&](Index offset, Index length) {
    Index value = 0;
    for (Index place = 0; place < length && offset + length <= std::ssize(exif); ++place) {
      value = value << 8 |
              std::to_integer<Index>(exif[offset + (little_endian ? length - 1 - place : place)]);
    }
    return value;
  };
  constexpr Index orientation_tag = 274;
  const Index directory = number(4, 4);
  for (Index entry = 0; entry < number(directory, 2); ++entry) {
    const Index at = directory + 2 + 12 * entry;
    if (number(at, 2) == orientation_tag) return static_cast<int>(number(at + 8, 2));
  }
  return 1;
}

}  // namespace tilewave::detail
