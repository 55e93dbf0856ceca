#include "tilewave/graph/lowering/components/tile_components.hpp"

#include "tilewave/core/cuda/available.hpp"

namespace tilewave::detail {
namespace {

RunComponents runs_of(const ComponentSource& source, const Processor& processor) {
  if constexpr (built_with_cuda) {
    if (processor.gpu != nullptr) {
      return cuda::find_run_components(source.mask, source.value, source.connectivity,
                                       *processor.gpu, processor.scratch);
    }
  }
  return find_run_components(source.mask, source.value, source.connectivity, processor.scratch);
}

void invert_rejected(const ComponentFilter& filter, const TileComponents& components,
                     const View& output, Scratch& scratch) {
  const auto kept = scratch.array<bool>(components.found.count);
  std::transform(components.facts.begin(), components.facts.end(), kept.begin(),
                 [&](const ComponentFacts& facts) { return filter.keep(facts.component()); });
  for (std::size_t index = 0; index < components.found.runs.size(); ++index) {
    if (!kept[components.found.component[index]])
      invert_run(filter, components.found.runs[index], output);
  }
}

}  // namespace

TileComponents components_of(const ComponentSource& source, const Processor& processor) {
  return {runs_of(source, processor), source.mask.box,
          source.seeds.data != nullptr ? &source.seeds : nullptr, processor.scratch};
}

Summary summary_of(const ComponentSource& source, const Processor& processor) {
  if constexpr (built_with_cuda) {
    if (processor.gpu != nullptr) return cuda::summarise(source, *processor.gpu);
  }
  return components_of(source, processor).summary();
}

void filter_tile(const ComponentFilter& filter, const ComponentSource& source,
                 std::span<const ComponentFacts> verdicts, const View& output,
                 const Processor& processor) {
  if constexpr (built_with_cuda) {
    if (processor.gpu != nullptr) {
      return cuda::filter_components(source, verdicts, *filter.keep.target<ComponentTest>(), output,
                                     *processor.gpu);
    }
  }
  TileComponents components = components_of(source, processor);
  components.complete(verdicts);
  copy_pixels(source.mask, output);
  invert_rejected(filter, components, output, processor.scratch);
}

}  // namespace tilewave::detail
