#include "tilewave/graph/patterns/reduce.hpp"
#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

class ReduceStep final : public Step {
 public:
  ReduceStep(const Site& where, const Reduce& reduce)
      : Step(where.reading({where.inputs[0]})),
        given_(where.inputs.begin() + 1, where.inputs.end()),
        reduce_(reduce),
        series_(run.queue.new_series(grid.count())),
        partials_(grid.count()) {}

  void begin() override {
    for (const Port* statistic : given_) statistics_.emplace_back(statistic->numbers);
  }

  void finish() override {
    while (partials_.size() > 1) combine_level();
    std::vector<double>& result = site.output->numbers;
    Task task(site.node.name + ": conclude", partials_[0]->owner());
    task.body = [this, &result, total = task.read(partials_[0])](TaskContext& context) {
      const auto numbers = numbers_in(context.bytes(total));
      result.assign(numbers.begin(), numbers.end());
      if (reduce_.conclude) result = reduce_.conclude(result, statistics_);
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
    partials_[tile] = series_.make(tile, task.rank, partial_bytes());
    const Output output = task.write(partials_[tile]);
    if (site.inputs[0]->kind == NodeKind::objects) {
      task.has_cuda = false;
      task.body = [this, output, input = task.read(windows[0].tile().datum)](TaskContext& context) {
        const std::span<double> partial = started(context.bytes(output));
        for (const Object object : ObjectsView(context.bytes(input)).all()) {
          reduce_.add_object(object, partial);
        }
      };
    } else {
      task.body = [this, output, input = TaskWindow(task, windows[0])](TaskContext& context) {
        if (Gpu* gpu = context.processor().gpu) {
          reduce_.cuda(input.view(context), statistics_, numbers_in(context.bytes(output)), *gpu);
        } else {
          reduce_.add_pixels(input.view(context), statistics_, started(context.bytes(output)));
        }
      };
    }
    run.queue.submit(std::move(task));
  }

  Index partial_bytes() const {
    return std::max<Index>(1, std::ssize(reduce_.start)) * sizeof(double);
  }

  std::span<double> numbers_in(Bytes partial) const {
    return {reinterpret_cast<double*>(partial.data()), reduce_.start.size()};
  }
  std::span<const double> numbers_in(ConstBytes partial) const {
    return {reinterpret_cast<const double*>(partial.data()), reduce_.start.size()};
  }

  std::span<double> started(Bytes partial) const {
    std::copy(reduce_.start.begin(), reduce_.start.end(), numbers_in(partial).begin());
    return numbers_in(partial);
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
      combined.push_back(series.make(first, task.rank, partial_bytes()));
      task.body = [this, inputs, output = task.write(combined.back())](TaskContext& context) {
        const std::span<double> total = started(context.bytes(output));
        for (const Input input : inputs) {
          const auto partial = numbers_in(context.bytes(input));
          std::transform(total.begin(), total.end(), partial.begin(), total.begin(),
                         reduce_.combine);
        }
      };
      run.queue.submit(std::move(task));
    }
    partials_ = std::move(combined);
  }

  std::vector<const Port*> given_;
  std::vector<std::span<const double>> statistics_;
  const Reduce& reduce_;
  DatumSeries series_;
  std::vector<DatumPtr> partials_;
};

}  // namespace

void lower(const Site& site, const Reduce& reduce, Schedule& schedule) {
  schedule.add<ReduceStep>(site, reduce);
}

}  // namespace tilewave::detail
