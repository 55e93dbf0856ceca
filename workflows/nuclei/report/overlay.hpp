#pragma once

#include "tilewave/workflows/nuclei/survey/survey.hpp"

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

  /// These are for after the workflow has run. The whole picture has the first crop.
  Raster draw() const;
  Raster draw_overview(std::size_t marked_crops) const;
  Raster draw_crop(std::size_t index) const;

  std::size_t crop_count() const { return crops_.size(); }
  const Box& crop_box(std::size_t index) const { return crops_[index].box; }

 private:
  struct Crop {
    Box box;
    Box labels_box;  ///< The same region at the working resolution.
    Result<Raster> pixels;
    Result<Raster> labels;
  };

  const Survey& survey_;
  Size full_;
  Size working_;
  std::vector<Crop> crops_;
  Result<Raster> density_;
};

}  // namespace tilewave::detail
