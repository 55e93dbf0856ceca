#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/tile_components.hpp"

namespace tilewave::detail {
namespace {

/// Solves each tile with its ghost zone as if that were the whole image, and keeps the middle.
class GhostStep final : public Step {
 public:
  GhostStep(const Site& where, Index ghost)
      : Step(where),
        ghost_(ghost),
        wavefront_(std::get_if<Wavefront>(&where.node.action)),
        filter_(std::get_if<ComponentFilter>(&where.node.action)) {
    supplies(site.output);
  }

  std::vector<Need> needs(Index tile) const override {
    std::vector<Need> all;
    for (Port* input : site.inputs)
      all.push_back({input, grid.box(tile).grown({ghost_, ghost_}), tile});
    return all;
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (const std::optional<Pixel> value = constant_result(windows)) {
      site.output->put(tile, {nullptr, *value});
      return;
    }
    Task task = task_for(tile, "with ghost zone");
    submit_pixels(
        task, *site.output, tile,
        [this, inputs = read_windows(task, windows)](TaskContext& context, const View& pixels) {
          const Processor& processor = context.processor();
          const std::vector<ConstView> views = views_of(inputs, context);
          const View solved = processor.image(views[0].box, pixels.format);
          solve(views, solved, processor);
          processor.copy(solved, pixels);
        });
  }

  void solve(std::span<const ConstView> inputs, const View& result,
             const Processor& processor) const {
    if (wavefront_ != nullptr) {
      return run_kernel(wavefront_->solve, wavefront_->cuda_solve, processor, inputs, result);
    }
    const ComponentSource source{inputs[0], inputs.size() > 1 ? inputs[1] : ConstView{},
                                 filter_->of_set_pixels, filter_->connectivity};
    std::vector<ComponentFacts> verdicts = summary_of(source, processor).components;
    for (ComponentFacts& facts : verdicts) facts = reaching_out(facts, result.box);
    filter_tile(*filter_, source, verdicts, result, processor);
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

  std::optional<Pixel> constant_result(const std::vector<Window>& windows) const {
    if (wavefront_ != nullptr) return final_value(*wavefront_, windows);
    std::optional<Pixel> first = windows.front().constant();
    const std::optional<Pixel> last = windows.back().constant();
    if (!first || first->is_zero() == filter_->of_set_pixels) return first;
    if (!last) return std::nullopt;
    const bool is_seeded = windows.size() > 1 && !last->is_zero();
    const bool is_kept = filter_->keep({windows[0].box.size().pixels(), grid.bounds(), is_seeded});
    return Pixel(binary_format, is_kept == filter_->of_set_pixels ? 1 : 0);
  }

  Index ghost_;
  const Wavefront* wavefront_;
  const ComponentFilter* filter_;
};

}  // namespace

void lower_with_ghost(const Site& site, Index ghost, Schedule& schedule) {
  schedule.add<GhostStep>(site, ghost);
}

}  // namespace tilewave::detail
