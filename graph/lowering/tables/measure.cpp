#include "tilewave/graph/patterns/measure.hpp"
#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

class MeasureStep final : public Step {
 public:
  MeasureStep(const Site& where, const Measure& measure) : Step(where), measure_(measure) {
    supplies(site.output);
    is_worth_a_journal = true;
  }

  std::vector<Need> needs(Index tile) const override {
    const Box& reach = site.inputs[0]->reach[tile];
    if (reach.empty()) return {};
    std::vector<Need> all{{site.inputs[0], grid.box(tile)}};
    for (Port* image : std::span(site.inputs).subspan(1))
      all.push_back({image, reach.grown(measure_.margin), tile});
    return all;
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (windows.empty() || !windows[0].tile().datum) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    const DatumPtr rows = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, input = task.read(windows[0].tile().datum),
                 images = read_windows(task, std::span(windows).subspan(1)),
                 output = task.write(rows)](TaskContext& context) {
      const ObjectsView objects(context.bytes(input));
      context.store(output, measure(objects.all(), views_of(images, context), context.processor()),
                    objects.keys());
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {rows});
  }

  std::span<double> measure(std::span<const Object> objects, std::span<const ConstView> images,
                            const Processor& processor) const {
    const std::size_t columns = measure_.columns.size();
    const auto rows = processor.scratch.filled<double>(objects.size() * columns, 0);
    if (processor.gpu != nullptr) {
      measure_.cuda(objects, images, rows, *processor.gpu);
      return rows;
    }
    for (std::size_t index = 0; index < objects.size(); ++index) {
      const Scratch::Scope scope(processor.scratch);
      measure_.cpu(objects[index], images, rows.subspan(index * columns, columns),
                   processor.scratch);
    }
    return rows;
  }

  const Measure& measure_;
};

}  // namespace

void lower(const Site& site, const Measure& measure, Schedule& schedule) {
  schedule.add<MeasureStep>(site, measure);
}

}  // namespace tilewave::detail
