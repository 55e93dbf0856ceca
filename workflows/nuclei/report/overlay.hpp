#pragma once

#include "tilewave/workflows/nuclei/study/table.hpp"
#include "tilewave/workflows/nuclei/survey/survey.hpp"

namespace tilewave::detail {

/// The longest side of either half of the overlay.
constexpr Index overlay_side = 900;

/// Keeps the proportions, and never enlarges.
Size fit_within(Size size, Index side);

Raster thumbnail_of(const Raster& overview);

/// Pictures for judging a result at a glance: the slide's overview with the outline of its tissue
/// and the density of its nuclei, and crops with their outlines.
class Overlay {
 public:
  struct Crop {
    Box box;
    Box labels_box;  ///< The same region at the working resolution.
    Result<Raster> pixels;
    Result<Raster> labels;
    Result<Raster> marks;  ///< Each nucleus's confidence, and 2 more if it is positive.
  };
  struct Example {
    std::string title;
    const Crop* crop;
  };

  /// Asks the workflow for what the pictures need. Only the large crop is at full resolution, so
  /// that no more is decoded again.
  Overlay(Workflow& flow, const Image& slide, const Image& working, const Image& mask,
          const NucleiTable& table, const Survey& survey);

  /// These are for after the workflow has run. This one is an overview beside a large crop.
  Raster draw() const;
  Raster draw_overview(const std::vector<Box>& marked) const;
  Raster draw_outlines(const Crop& crop) const;
  const Raster& plain_overview() const { return survey_.overview; }
  /// The densest, the sparsest and the least confident of a few places across the tissue.
  std::vector<Example> examples() const;

 private:
  const Survey& survey_;
  Size full_;
  Size working_;
  bool has_confidence_;
  std::vector<Crop> crops_;  ///< The large one comes first.
  Result<Raster> density_;
};

}  // namespace tilewave::detail
