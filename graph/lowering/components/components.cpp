#include "tilewave/graph/lowering/components/component_tree.hpp"
#include "tilewave/graph/lowering/components/filter_draft.hpp"
#include "tilewave/graph/lowering/components/ghost.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

namespace tilewave::detail {
namespace {

class FilterStep final : public Step {
 public:
  FilterStep(const Site& where, const ComponentFilter& filter, ComponentTreeStep& tree)
      : Step(where),
        filter_(filter),
        tree_(tree),
        verdicts_(grid.count()),
        inverted_(grid.count()) {
    supplies(site.output);
  }

  /// A constant tile is part of one component, so it stays constant. All ranks learn its value.
  void begin() override {
    bool any_constant = false;
    for (Index tile = 0; tile < grid.count(); ++tile) {
      DatumPtr verdicts = tree_.take_verdicts(tile);
      if (!tree_.constant(tile)) {
        verdicts_[tile] = std::move(verdicts);
      } else if (verdicts) {
        any_constant = true;
        Task task(site.node.name + ": empty tile", verdicts->owner());
        task.body = [this, tile, input = task.read(verdicts)](TaskContext& context) {
          inverted_[tile] =
              filter_.keep(
                  SectionReader(context.bytes(input)).next<ComponentFacts>()[0].component())
                  ? 0
                  : 1;
        };
        run.queue.submit(std::move(task));
      }
    }
    if (any_constant) run.wait_and_sum(inverted_);
  }

  void finish() override {
    verdicts_.clear();
    for (Index tile = 0; tile < grid.count(); ++tile) tree_.take_draft(tile);
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (const std::optional<bool> value = tree_.constant(tile)) {
      site.output->put(tile,
                       {nullptr, Pixel(binary_format, *value != (inverted_[tile] != 0) ? 1 : 0)});
      return;
    }
    Task task = task_for(tile);
    const DatumPtr verdicts = std::move(verdicts_[tile]);
    const auto fill = [this, inputs = read_windows(task, windows), whole = task.read(verdicts),
                       draft = task.read(tree_.take_draft(tile))](TaskContext& context,
                                                                  const View& output) {
      const auto facts = SectionReader(context.bytes(whole)).next<ComponentFacts>();
      if (context.processor().gpu == nullptr &&
          FilterDraft::load(context.bytes(draft)).complete(filter_, facts, output)) {
        return;
      }
      filter_tile(filter_, tree_.source_in(inputs, context), facts, output, context.processor());
    };
    submit_pixels(task, *site.output, tile, fill);
  }

  const ComponentFilter& filter_;
  ComponentTreeStep& tree_;
  std::vector<DatumPtr> verdicts_;
  std::vector<Index> inverted_;  ///< Whether each constant tile changes its value.
};

}  // namespace

void lower(const Site& site, const ComponentFilter& filter, Schedule& schedule) {
  if (site.ghost) {
    schedule.add<GhostFilterStep>(site, filter);
    return;
  }
  auto& tree = schedule.add<ComponentTreeStep>(site, filter);
  schedule.add<FilterStep>(site.in_phase(site.phase + 1), filter, tree);
}

}  // namespace tilewave::detail
