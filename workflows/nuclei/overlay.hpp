#pragma once

#include "tilewave/workflows/nuclei/survey.hpp"

namespace tilewave::detail {

/// The longest side of either half of the overlay.
constexpr Index overlay_side = 900;

/// Keeps the proportions, and never enlarges.
Size fit_within(Size size, Index side);

/// A picture for judging a result at a glance: the slide's overview with the outline of its tissue
/// and the density of its nuclei, beside a full-resolution crop with their outlines.
class Overlay {
 public:
  /// Asks the workflow for what the picture needs.
  Overlay(Workflow& flow, const Image& slide, const Segmentation& found, const Survey& survey);

  /// After the workflow has run.
  Raster draw() const;

 private:
  Raster draw_overview() const;
  Raster draw_crop() const;

  const Survey& survey_;
  Size full_;
  Size working_;
  Box crop_box_;
  Box labels_box_;  ///< The same region at the working resolution.
  Result<Raster> crop_;
  Result<Raster> labels_;
  Result<Raster> density_;
};

}  // namespace tilewave::detail
