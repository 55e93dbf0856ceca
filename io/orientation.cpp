#include "tilewave/io/orientation.hpp"

#include <libexif/exif-data.h>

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

template <class Map>
Box mapped(const Box& box, Map map) {
  return hull(Box::at(map(box.begin), {1, 1}), Box::at(map(box.end - Point{1, 1, 1}), {1, 1}));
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
    const View stored = scratch.image(stored_box(pixels.box, size), pixels.format);
    const Index decodes = read_stored(level, stored, scratch);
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
  Index read_stored(int level, const View& stored, Scratch& scratch) const {
    try {
      return stored_->read(level, stored, scratch);
    } catch (BadTileError& error) {
      const Size size = stored_->info().levels[level].size;
      error.box = mapped(error.box, [&](Point at) { return swapped(flipped(at, size)); });
      throw;
    }
  }

  Box stored_box(const Box& shown, Size stored) const {
    return mapped(shown, [&](Point at) { return stored_position(at, stored); });
  }

  Point stored_position(Point shown, Size stored) const { return flipped(swapped(shown), stored); }

  Point swapped(Point at) const { return swaps_axes(orientation_) ? Point{at.y, at.x} : at; }

  Point flipped(Point at, Size stored) const {
    const bool flips_x = orientation_ == 2 || orientation_ == 3 || orientation_ >= 7;
    const bool flips_y =
        orientation_ == 3 || orientation_ == 4 || orientation_ == 6 || orientation_ == 7;
    return {flips_x ? stored.width - 1 - at.x : at.x, flips_y ? stored.height - 1 - at.y : at.y};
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
  using namespace std::string_literals;
  const std::string block =
      "Exif\0\0"s.append(reinterpret_cast<const char*>(exif.data()), exif.size());
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

}  // namespace tilewave::detail
