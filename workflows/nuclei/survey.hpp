#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

/// What a first look at the slide's small pyramid levels gives.
struct Survey {
  std::optional<Raster> tissue;          ///< If the options ask for a tissue mask.
  std::optional<Raster> overview;        ///< If they ask for either, or ranks need the costs.
  std::shared_ptr<const CostMap> costs;  ///< Likewise.
  Report report;
};

/// `full` describes the first level, with its pixel size.
Survey survey_slide(Runtime& runtime, const SourcePtr& source, const ImageInfo& full,
                    const NucleiOptions& options);

}  // namespace tilewave::detail
