#pragma once

#include "tilewave/codelets/tissue/tissue.hpp"
#include "tilewave/workflows/nuclei/fluorescence/levels.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"
#include "tilewave/workflows/nuclei/survey/selection.hpp"

namespace tilewave::detail {

constexpr double sample_mpp = 0.5;

/// What a first look at the slide's small pyramid levels gives.
struct Survey {
  Raster tissue;  ///< The cells with tissue and its margin, whatever the options.
  /// The cells to work on, unless that is all: the tissue, near the selection.
  std::optional<Raster> cells;
  std::optional<Raster> unscanned;  ///< The cells with black fill, if there are any.
  Glass glass;
  double square_millimetres = 0;  ///< Of the tissue within the selection.
  SourcePtr patches;              ///< A sample of the tissue, if the slide is large.
  std::vector<AnnotatedArea> annotated_areas;
  double pen_fraction = NAN;
  /// The patches, at `sample_mpp` or coarser. Of fluorescence, only the nuclear channel, and also
  /// that of a whole small slide.
  Raster sample;
  std::optional<GlowRange> glow;  ///< If it is fluorescence.
  std::optional<SecondStain> second_stain;
  Raster overview;
  std::shared_ptr<const CostMap> costs;
  Report report;
};

Survey survey_slide(Runtime& runtime, const OpenedSlide& slide, const Selection& selection,
                    RunOptions run);

}  // namespace tilewave::detail
