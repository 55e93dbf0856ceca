#pragma once

#include "tilewave/graph/lowering/components/tile_components.hpp"
#include "tilewave/graph/lowering/pixels/ghost_step.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

namespace tilewave::detail {

class GhostFilterStep final : public GhostStep {
 public:
  GhostFilterStep(const Site& where, const ComponentFilter& filter)
      : GhostStep(where), filter_(filter) {}

 private:
  void solve(std::span<const ConstView> inputs, const View& result,
             const Processor& processor) const override {
    const ComponentSource source{inputs[0], inputs.size() > 1 ? inputs[1] : ConstView{},
                                 filter_.of_set_pixels, filter_.connectivity};
    std::vector<ComponentFacts> verdicts = summary_of(source, processor).components;
    for (ComponentFacts& facts : verdicts) facts = reaching_out(facts, result.box);
    filter_tile(filter_, source, verdicts, result, processor);
  }

  /// What touches a side of the zone is taken to reach the image's border there.
  ComponentFacts reaching_out(ComponentFacts facts, const Box& zone) const {
    const Box box = facts.box();
    if (box.begin.x == zone.begin.x) facts.left = 0;
    if (box.begin.y == zone.begin.y) facts.first = 0;
    if (box.end.x == zone.end.x) facts.right = static_cast<std::int32_t>(grid.bounds().end.x);
    if (box.end.y == zone.end.y) facts.bottom = static_cast<std::int32_t>(grid.bounds().end.y);
    return facts;
  }

  std::optional<Pixel> constant_result(const std::vector<Window>& windows) const override {
    std::optional<Pixel> first = windows.front().constant();
    const std::optional<Pixel> last = windows.back().constant();
    if (!first || first->is_zero() == filter_.of_set_pixels) return first;
    if (!last) return std::nullopt;
    const bool is_seeded = windows.size() > 1 && !last->is_zero();
    const bool is_kept = filter_.keep({windows[0].box.size().pixels(), grid.bounds(), is_seeded});
    return Pixel(binary_format, is_kept == filter_.of_set_pixels ? 1 : 0);
  }

  const ComponentFilter& filter_;
};

}  // namespace tilewave::detail
