#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/io/image_source.hpp"
#include "tilewave/io/picture.hpp"

namespace tilewave {
namespace {

Box doubled(const Box& box) {
  return {{2 * box.begin.x, 2 * box.begin.y, box.begin.z},
          {2 * box.end.x, 2 * box.end.y, box.end.z}};
}

SourceInfo halved(SourceInfo info) {
  const ImageInfo full = info.levels[0];
  if (full.format.is_binary() || full.size.depth > 1 || full.size.width < 2 || full.size.height < 2)
    throw UsageError("at_half_size: it takes flat images of at least 2 x 2 pixels, but no masks");
  info.levels = {full.mapped({full.size.width / 2, full.size.height / 2},
                             Affine::scaling({2, 2, 1}, {0.5, 0.5, 0}))};
  info.kind += ", halved";
  if (info.stored_tile % 2 == 0) info.stored_tile /= 2;
  info.strip_row_bytes *= 2;
  return info;
}

class HalfSize final : public ImageSource {
 public:
  explicit HalfSize(SourcePtr full) : ImageSource(halved(full->info())), full_(std::move(full)) {}

  Index read(int /*level*/, const View& pixels, Scratch& scratch) const override {
    try {
      return full_->read_halved(pixels, scratch);
    } catch (BadTileError& error) {
      const Box box = error.box;
      error.in_file = error.in_file.value_or(box);
      error.box = {{box.begin.x / 2, box.begin.y / 2, 0},
                   {divide_up(box.end.x, 2), divide_up(box.end.y, 2), 1}};
      throw;
    }
  }

 private:
  SourcePtr full_;
};

}  // namespace

Index ImageSource::read_halved(const View& pixels, Scratch& scratch) const {
  const Size size = info_.levels[0].size;
  // In pieces, since the whole would take four times a tile's memory.
  const detail::TileGrid pieces({size.width / 2, size.height / 2},
                                std::max(info_.stored_tile, info_.in_stored_tiles(512)));
  Index decodes = 0;
  for (const Index piece : pieces.tiles_under(pixels.box)) {
    const Scratch::Scope scope(scratch);
    const View half = pixels.part(intersection(pieces.box(piece), pixels.box));
    const View full = scratch.image(doubled(half.box), pixels.format);
    decodes += read(0, full, scratch);
    detail::halve(full, half, false);
  }
  return decodes;
}

SourcePtr at_half_size(SourcePtr source) { return std::make_shared<HalfSize>(std::move(source)); }

}  // namespace tilewave
