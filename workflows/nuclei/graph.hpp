#pragma once

#include "tilewave/workflows/nuclei/report/overlay.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {

/// The workflow that segments and measures a slide, and what it gives once it has run.
struct NucleiGraph {
  Workflow flow;
  ImageInfo working;  ///< The slide as it is segmented.
  Result<TableSummary> summary;
  std::optional<Result<std::vector<TableSummary>>> per_core;
  std::optional<Result<std::vector<TableSummary>>> per_annotation;
  std::optional<Result<std::vector<TableSummary>>> per_class;
  std::optional<Result<Rows>> places;    ///< For a hot spot or a density map.
  std::optional<Result<Raster>> sample;  ///< All of a slide that is too small for patches.
  std::optional<Overlay> overlay;
};

/// `target` is from `open_target`. The survey must outlive the graph.
NucleiGraph build_nuclei_graph(const OpenedSlide& opened, const Selection& selection,
                               const Survey& survey, const SourcePtr& target, SecondStain second,
                               const std::filesystem::path& directory);

}  // namespace tilewave::detail
