#pragma once

#include "tilewave/graph/lowering/components/tile_components.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

namespace tilewave::detail {

/// A filtered tile, but for the components that touch its sides. It spares finding all components a
/// second time, once the verdicts on those have come.
struct FilterDraft {
  struct OpenRun {
    Run run;
    std::int32_t place;  ///< Of its component, in the summary.
  };

  /// Empty if the open runs would take more room than the pixels.
  static FilterDraft make(const ComponentFilter& filter, const ConstView& mask,
                          const TileComponents& components, Scratch& scratch);
  static FilterDraft load(ConstBytes stored);

  /// Returns false if the tile must be labelled again: there was no room for a draft, or a
  /// component on its edge turned out otherwise than presumed.
  bool complete(const ComponentFilter& filter, std::span<const ComponentFacts> verdicts,
                const View& output) const;

  std::span<const Word> pixels;
  std::span<const OpenRun> open_runs;
  /// The places of those that are presumed to be kept, since they cover most of the tile.
  std::span<const std::int32_t> presumed;
};

}  // namespace tilewave::detail
