#pragma once

#include "tilewave/workflows/nuclei/selection.hpp"

namespace tilewave::detail {

/// What a first look at the slide's small pyramid levels gives.
struct Survey {
  /// The cells to work on, unless that is all: the tissue, near the selection.
  std::optional<Raster> cells;
  double square_millimetres = 0;  ///< Of the tissue within the selection.
  SourcePtr patches;              ///< If statistics are needed, and the slide is large.
  Raster overview;
  std::shared_ptr<const CostMap> costs;
  Report report;
};

/// `full` describes the first level, with its pixel size.
Survey survey_slide(Runtime& runtime, const SourcePtr& source, const ImageInfo& full,
                    const Selection& selection, const NucleiOptions& options);

}  // namespace tilewave::detail
