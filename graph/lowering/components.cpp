#include "tilewave/core/bits.hpp"
#include "tilewave/core/cuda/available.hpp"
#include "tilewave/graph/lowering/component_tree.hpp"
#include "tilewave/graph/lowering/lower.hpp"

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
              keeps(SectionReader(context.bytes(input)).next<ComponentFacts>()[0]) ? 0 : 1;
        };
        run.queue.submit(std::move(task));
      }
    }
    if (any_constant) run.wait_and_sum(inverted_);
  }

  void finish() override { verdicts_.clear(); }

 private:
  bool keeps(const ComponentFacts& facts) const { return filter_.keep(facts.component()); }

  void submit(Index tile, const std::vector<Window>& windows) override {
    if (const std::optional<bool> value = tree_.constant(tile)) {
      site.output->put(tile,
                       {nullptr, Pixel(binary_format, *value != (inverted_[tile] != 0) ? 1 : 0)});
      return;
    }
    Task task = task_for(tile);
    const DatumPtr verdicts = std::move(verdicts_[tile]);
    submit_pixels(task, *site.output, tile,
                  [this, inputs = read_windows(task, windows), whole = task.read(verdicts)](
                      TaskContext& context, const View& output) {
                    filter_tile(tree_.source_in(inputs, context),
                                SectionReader(context.bytes(whole)).next<ComponentFacts>(), output,
                                context.processor());
                  });
  }

  void filter_tile(const ComponentSource& source, std::span<const ComponentFacts> verdicts,
                   const View& output, const Processor& processor) const {
    if constexpr (built_with_cuda) {
      if (processor.gpu != nullptr) {
        return cuda::filter_components(source, verdicts, *filter_.keep.target<ComponentTest>(),
                                       output, *processor.gpu);
      }
    }
    TileComponents components = components_of(source, processor);
    components.complete(verdicts);
    copy_pixels(source.mask, output);
    invert_rejected(components, output, processor.scratch);
  }

  void invert_rejected(const TileComponents& components, const View& output,
                       Scratch& scratch) const {
    const auto kept = scratch.array<bool>(components.found.count);
    std::transform(components.facts.begin(), components.facts.end(), kept.begin(),
                   [this](const ComponentFacts& facts) { return keeps(facts); });
    const Point corner = output.box.begin;
    for (std::size_t index = 0; index < components.found.runs.size(); ++index) {
      if (kept[components.found.component[index]]) continue;
      const Run& pixels = components.found.runs[index];
      bits::assign(output.row<Word>(pixels.y - corner.y), pixels.begin - corner.x,
                   pixels.end - corner.x, !filter_.of_set_pixels);
    }
  }

  const ComponentFilter& filter_;
  ComponentTreeStep& tree_;
  std::vector<DatumPtr> verdicts_;
  std::vector<Index> inverted_;  ///< Whether each constant tile changes its value.
};

}  // namespace

void lower(const Site& site, const ComponentFilter& filter, Schedule& schedule) {
  auto& tree = schedule.add<ComponentTreeStep>(site, filter.of_set_pixels, filter.connectivity);
  schedule.add<FilterStep>(site.in_phase(site.phase + 1), filter, tree);
}

}  // namespace tilewave::detail
