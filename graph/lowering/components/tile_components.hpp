#pragma once

#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/core/processor.hpp"
#include "tilewave/graph/lowering/components/components_cuda.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

/// What tasks do with the components of one tile, on either processor.
namespace tilewave::detail {

/// In main memory. On a GPU, the source must have no seeds.
TileComponents components_of(const ComponentSource& source, const Processor& processor);

Summary summary_of(const ComponentSource& source, const Processor& processor);

inline void invert_run(const ComponentFilter& filter, const Run& run, const View& mask) {
  const Point corner = mask.box.begin;
  bits::assign(mask.row<Word>(run.y - corner.y), run.begin - corner.x, run.end - corner.x,
               !filter.of_set_pixels);
}

/// The verdicts are those on the tile's summary.
void filter_tile(const ComponentFilter& filter, const ComponentSource& source,
                 std::span<const ComponentFacts> verdicts, const View& output,
                 const Processor& processor);

}  // namespace tilewave::detail
