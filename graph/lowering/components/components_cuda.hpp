#pragma once

#include "tilewave/graph/lowering/components/component_summary.hpp"

namespace tilewave::detail {

/// A tile of a mask, and which of its components are meant.
struct ComponentSource {
  ConstView mask;
  ConstView seeds;  ///< May have no data.
  bool value;
  Connectivity connectivity;
};

namespace cuda {

/// It waits for its stream, since only the kernels know how long the summary is.
Summary summarise(const ComponentSource& source, Gpu& gpu);

/// Copies the mask, with the components that fail the test inverted. The verdicts lie in main
/// memory, and are those on the tile's summary.
void filter_components(const ComponentSource& source, std::span<const ComponentFacts> verdicts,
                       const ComponentTest& test, const View& output, Gpu& gpu);

}  // namespace cuda
}  // namespace tilewave::detail
