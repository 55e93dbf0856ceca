#include "tilewave/core/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

class MeasureStep final : public Step {
 public:
  MeasureStep(const Site& where, const Measure& measure) : Step(where), measure_(measure) {
    supplies(site.output);
  }

  std::vector<Need> needs(Index tile) const override {
    const Box& reach = site.inputs[0]->reach[tile];
    if (reach.empty()) return {};
    std::vector<Need> all{{site.inputs[0], grid.box(tile)}};
    for (Port* image : std::span(site.inputs).subspan(1)) all.push_back({image, reach, tile});
    return all;
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (windows.empty()) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    const DatumPtr rows = site.output->new_variable_datum(tile, task.rank);
    task.cpu = [this, input = task.read(windows[0].tile().datum),
                images = read_windows(task, std::span(windows).subspan(1)),
                output = task.write(rows)](TaskContext& context) {
      const ObjectsView objects(context.bytes(input));
      const std::vector<ConstView> views = views_of(images, context);
      const Index columns = std::ssize(measure_.columns);
      const auto values = context.scratch().filled<double>(objects.size() * columns, 0);
      for (Index index = 0; index < objects.size(); ++index) {
        const Scratch::Scope scope(context.scratch());
        measure_.cpu(objects[index], views, values.subspan(index * columns, columns),
                     context.scratch());
      }
      context.store(output, values);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {rows});
  }

  const Measure& measure_;
};

}  // namespace

void lower(const Site& site, const Measure& measure, Schedule& schedule) {
  schedule.add<MeasureStep>(site, measure);
}

}  // namespace tilewave::detail
