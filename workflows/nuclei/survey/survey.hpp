#pragma once

#include "tilewave/codelets/tissue/tissue.hpp"
#include "tilewave/workflows/nuclei/survey/selection.hpp"

namespace tilewave::detail {

/// What a first look at the slide's small pyramid levels gives.
struct Survey {
  Raster tissue;  ///< The cells with tissue and its margin, whatever the options.
  /// The cells to work on, unless that is all: the tissue, near the selection.
  std::optional<Raster> cells;
  std::optional<Raster> unscanned;  ///< The cells with black fill, if there are any.
  Glass glass;
  double square_millimetres = 0;  ///< Of the tissue within the selection.
  SourcePtr patches;              ///< A sample of the tissue, if the slide is large.
  std::optional<SecondStain> second_stain;
  Raster overview;
  std::shared_ptr<const CostMap> costs;
  Report report;
};

/// `full` describes the first level, with its pixel size.
Survey survey_slide(Runtime& runtime, const SourcePtr& source, const ImageInfo& full,
                    const Selection& selection, const NucleiOptions& options);

}  // namespace tilewave::detail
