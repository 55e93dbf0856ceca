#include "tilewave/graph/patterns/map_rows.hpp"

#include "tilewave/core/tables/rows_view.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

/// One task on the same tile of each input, unless one of them has nothing there.
class RowWiseStep : public Step {
 public:
  explicit RowWiseStep(const Site& where) : Step(where) { supplies(site.output); }

 protected:
  virtual void compute(TaskContext& context, const std::vector<Input>& inputs,
                       Output output) const = 0;

 private:
  void submit(Index tile, const std::vector<Window>& windows) final {
    if (std::any_of(windows.begin(), windows.end(),
                    [](const Window& window) { return !window.tile().datum; })) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    std::vector<Input> inputs;
    inputs.reserve(windows.size());
    for (const Window& window : windows) inputs.push_back(task.read(window.tile().datum));
    const DatumPtr result = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, inputs, output = task.write(result)](TaskContext& context) {
      compute(context, inputs, output);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {result});
  }
};

class MapRowsStep final : public RowWiseStep {
 public:
  MapRowsStep(const Site& where, const MapRows& map) : RowWiseStep(where), map_(map) {}

 private:
  void compute(TaskContext& context, const std::vector<Input>& inputs,
               Output output) const override {
    std::vector<RowsView> tables;
    tables.reserve(inputs.size());
    for (const Input input : inputs) tables.emplace_back(context.bytes(input));
    const std::size_t width = map_.columns.size();
    const auto values = context.scratch().filled<double>(tables[0].size() * width, 0);
    std::vector<RasterKey> keys;
    std::vector<Index> places(tables.size());
    std::vector<double> given;
    for (const RasterKey key : tables[0].keys) {
      given.clear();
      std::size_t table = 0;
      for (; table < tables.size() && tables[table].seek(key, places[table]); ++table) {
        const auto row = tables[table][places[table]];
        given.insert(given.end(), row.begin(), row.end());
      }
      if (table < tables.size()) continue;
      if (map_.cpu(given, values.subspan(keys.size() * width, width)) || !map_.drops_rows)
        keys.push_back(key);
    }
    context.store(output, values.first(keys.size() * width), keys);
  }

  const MapRows& map_;
};

class ObjectsWithRowsStep final : public RowWiseStep {
 public:
  using RowWiseStep::RowWiseStep;

  void begin() override { site.output->reach = site.inputs[0]->reach; }

 private:
  void compute(TaskContext& context, const std::vector<Input>& inputs,
               Output output) const override {
    const ObjectsView objects(context.bytes(inputs[0]));
    const RowsView rows(context.bytes(inputs[1]));
    ObjectList kept;
    for (Index index = 0, row = 0; index < objects.size(); ++index) {
      if (rows.seek(objects.key(index), row))
        kept.add(objects[index], objects.key(index), objects.label(index));
    }
    context.store(output, kept.entries, kept.runs);
  }
};

}  // namespace

void lower(const Site& site, const MapRows& map, Schedule& schedule) {
  schedule.add<MapRowsStep>(site, map);
}

void lower(const Site& site, const ObjectsWithRows& /*pattern*/, Schedule& schedule) {
  schedule.add<ObjectsWithRowsStep>(site);
}

}  // namespace tilewave::detail
