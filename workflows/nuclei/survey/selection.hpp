#pragma once

#include "tilewave/workflows/cores/cores.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"
#include "tilewave/workflows/nuclei/survey/annotation_map.hpp"

namespace tilewave::detail {

struct AnnotatedArea {
  double whole_mm2 = 0;
  double tissue_mm2 = 0;
};

/// The part of a slide that a region and annotations leave.
class Selection {
 public:
  Selection() = default;
  /// Reads the annotations. Throws an `Error` if nothing of the slide is left.
  Selection(const SourceInfo& source, const NucleiOptions& options);

  bool is_whole_slide() const { return areas_.empty(); }
  const Box& box() const { return box_; }
  /// A point is selected if a polygon of each of these holds it, and it belongs to one of the
  /// annotations if there are any.
  std::span<const std::vector<Polygon>> outlines() const {
    return std::span(areas_).first(areas_.size() - (annotations_ ? 1 : 0));
  }
  const std::shared_ptr<const AnnotationMap>& annotations() const { return annotations_; }
  /// If the annotations are a table of them.
  const std::vector<Core>& cores() const { return cores_; }

  /// Of the cells that cover the slide, those within `margin` cells of the selection.
  Raster cells_near(Size cells, Index margin) const;
  /// How many selected pixels the cells cover, each by a share from 0 to 255.
  double pixels_in(const Raster& cells) const;
  /// Of each annotation, where the tissue is such cells.
  std::vector<AnnotatedArea> annotated_areas(const Raster& cells, PerAxis mpp) const;

 private:
  /// Calls `visit(row of cells, from, to)` for what is selected of a few lines through each row.
  /// `from` and `to` count in cells too.
  void scan(Size cells, const std::function<void(Index, double, double)>& visit) const;
  static Index lines_per_row(Size cells) { return std::max<Index>(2, 4096 / cells.height); }

  Size size_;
  Box box_;
  std::shared_ptr<const AnnotationMap> annotations_;
  std::vector<std::vector<Polygon>> areas_;
  std::vector<Core> cores_;
};

}  // namespace tilewave::detail
