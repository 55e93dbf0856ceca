#pragma once

#include "tilewave/core/geometry/polygons.hpp"
#include "tilewave/workflows/cores/cores.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

/// The part of a slide that a region and annotations leave.
class Selection {
 public:
  Selection() = default;
  /// Reads the annotations. Throws an `Error` if nothing of the slide is left.
  Selection(const std::filesystem::path& slide, Size size, const NucleiOptions& options);

  /// A point is selected if a polygon of each of these holds it. There are none for a whole slide.
  const std::vector<std::vector<Polygon>>& areas() const { return areas_; }
  /// If the annotations are a table of them.
  const std::vector<Core>& cores() const { return cores_; }

  /// Of the cells that cover the slide, those within `margin` cells of the selection.
  Raster cells_near(Size cells, Index margin) const;
  /// How many selected pixels the cells cover, each by a share from 0 to 255.
  double pixels_in(const Raster& cells) const;

 private:
  /// Calls `visit(row of cells, from, to)` for what is selected of a few lines through each row.
  /// `from` and `to` count in cells too.
  void scan(Size cells, const std::function<void(Index, double, double)>& visit) const;
  static Index lines_per_row(Size cells) { return std::max<Index>(2, 4096 / cells.height); }

  Size size_;
  std::vector<std::vector<Polygon>> areas_;
  std::vector<Core> cores_;
};

}  // namespace tilewave::detail
