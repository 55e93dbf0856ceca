#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// An image cut into tiles, which are numbered in raster order. The last ones may be smaller.
class TileGrid {
 public:
  TileGrid(Size image, Size tile)
      : image_(image),
        tile_(tile),
        tiles_{divide_up(image.width, tile.width), divide_up(image.height, tile.height),
               divide_up(image.depth, tile.depth)} {}
  TileGrid(Size image, Index side) : TileGrid(image, Size{side, side, side}) {}

  Size image_size() const { return image_; }
  Box bounds() const { return Box::of(image_); }
  Size tile_size() const { return tile_; }
  /// How many tiles there are along each axis.
  Size tiles() const { return tiles_; }
  Index count() const { return tiles_.pixels(); }

  Point cell(Index tile) const {
    return {tile % tiles_.width, tile / tiles_.width % tiles_.height,
            tile / (tiles_.width * tiles_.height)};
  }
  Index tile_in(Point cell) const {
    return (cell.z * tiles_.height + cell.y) * tiles_.width + cell.x;
  }
  Index tile_at(Point pixel) const { return tile_in(cell_at(pixel)); }

  Box box(Index tile) const {
    const Point at = cell(tile);
    const Point corner{at.x * tile_.width, at.y * tile_.height, at.z * tile_.depth};
    return intersection(Box::at(corner, tile_), bounds());
  }

  /// The tile so many steps along an axis, if there is one.
  std::optional<Index> neighbour(Index tile, Axis axis, Index steps) const {
    Point at = cell(tile);
    at.*coordinate_along(axis) += steps;
    return Box::of(tiles_).holds(at) ? std::optional(tile_in(at)) : std::nullopt;
  }

  /// The columns, rows and layers of the tiles that hold a pixel of `region`.
  Box cells_under(const Box& region) const {
    const Box inside = intersection(region, bounds());
    if (inside.empty()) return {};
    return {cell_at(inside.begin), cell_at(inside.end - Point{1, 1, 1}) + Point{1, 1, 1}};
  }

  /// Calls `visit` with each of those tiles, in raster order.
  template <class Visit>
  void visit_under(const Box& region, Visit&& visit) const {
    const Box cells = cells_under(region);
    for (Index z = cells.begin.z; z < cells.end.z; ++z) {
      for (Index y = cells.begin.y; y < cells.end.y; ++y) {
        for (Index x = cells.begin.x; x < cells.end.x; ++x) visit(tile_in({x, y, z}));
      }
    }
  }
  std::vector<Index> tiles_under(const Box& region) const {
    std::vector<Index> found;
    visit_under(region, [&found](Index tile) { found.push_back(tile); });
    return found;
  }

  /// The image in bundles of whole lines along an axis, each about as large as a tile.
  TileGrid in_lines(Axis axis) const {
    const Size first = box(0).size();
    Size bundle = first;
    const auto along = extent_along(axis);
    bundle.*along = image_.*along;
    for (const auto across : {&Size::depth, &Size::height, &Size::width}) {
      while (across != along && bundle.*across > 1 && bundle.pixels() >= 2 * first.pixels()) {
        bundle.*across = divide_up(bundle.*across, 2);
      }
    }
    return {image_, bundle};
  }

  friend bool operator==(const TileGrid&, const TileGrid&) = default;

 private:
  Point cell_at(Point pixel) const {
    return {pixel.x / tile_.width, pixel.y / tile_.height, pixel.z / tile_.depth};
  }

  Size image_;
  Size tile_;
  Size tiles_;
};

}  // namespace tilewave::detail
