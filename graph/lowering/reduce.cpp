#include "tilewave/core/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

class ReduceStep final : public Step {
 public:
  ReduceStep(const Site& where, const Reduce& reduce)
      : Step(where),
        reduce_(reduce),
        series_(run.queue.new_series(grid.count())),
        partials_(grid.count()) {}

  void finish() override {
    while (partials_.size() > 1) combine_level();
    std::vector<double>& result = site.output->numbers;
    Task task(site.node.name + ": conclude", partials_[0]->owner());
    task.cpu = [this, &result, total = task.read(partials_[0])](TaskContext& context) {
      const auto numbers = SectionReader(context.bytes(total)).next<double>();
      result.assign(numbers.begin(), numbers.end());
      if (reduce_.conclude) result = reduce_.conclude(result);
    };
    const int root = task.rank;
    run.queue.submit(std::move(task));
    partials_.clear();
    run.queue.barrier();
    run.ranks().broadcast_resized(result, root);
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    Task task = task_for(tile);
    partials_[tile] = series_.make(tile, task.rank);
    const Output output = task.write(partials_[tile]);
    if (site.inputs[0]->kind == NodeKind::objects) {
      task.cpu = [this, output, input = task.read(windows[0].tile().datum)](TaskContext& context) {
        std::vector<double> partial = reduce_.start;
        const ObjectsView objects(context.bytes(input));
        for (Index index = 0; index < objects.size(); ++index) {
          reduce_.add_object(objects[index], partial);
        }
        context.store(output, partial);
      };
    } else {
      task.cpu = [this, output, input = TaskWindow(task, windows[0])](TaskContext& context) {
        std::vector<double> partial = reduce_.start;
        reduce_.add_pixels(input.view(context), partial);
        context.store(output, partial);
      };
    }
    run.queue.submit(std::move(task));
  }

  /// Combines neighbours in the order of their tiles, whichever ranks hold them.
  void combine_level() {
    constexpr Index fan_in = 15;
    const DatumSeries series = run.queue.new_series(std::ssize(partials_));
    std::vector<DatumPtr> combined;
    for (Index first = 0; first < std::ssize(partials_); first += fan_in) {
      Task task(site.node.name + ": combine", partials_[first]->owner());
      std::vector<Input> inputs;
      for (Index index = first; index < std::min(first + fan_in, std::ssize(partials_)); ++index) {
        inputs.push_back(task.read(partials_[index]));
      }
      combined.push_back(series.make(first, task.rank));
      task.cpu = [this, inputs, output = task.write(combined.back())](TaskContext& context) {
        std::vector<double> total = reduce_.start;
        for (const Input input : inputs) {
          const auto partial = SectionReader(context.bytes(input)).next<double>();
          std::transform(total.begin(), total.end(), partial.begin(), total.begin(),
                         reduce_.combine);
        }
        context.store(output, total);
      };
      run.queue.submit(std::move(task));
    }
    partials_ = std::move(combined);
  }

  const Reduce& reduce_;
  DatumSeries series_;
  std::vector<DatumPtr> partials_;
};

}  // namespace

void lower(const Site& site, const Reduce& reduce, Schedule& schedule) {
  schedule.add<ReduceStep>(site, reduce);
}

}  // namespace tilewave::detail
