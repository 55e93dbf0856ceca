#include "tilewave/graph/lowering/objects/shuffle.hpp"

#include <utility>

namespace tilewave::detail {

ShuffleStep::ShuffleStep(const Site& where, const TileGrid& sources)
    : Step(where.reading({})),
      has_one_grid_(sources == grid),
      series_(run.queue.new_series(2 * sources.count())),
      sent_(sources.count()),
      arriving_(grid.count()) {
  cost = 0.1;
  supplies(site.output);
}

void ShuffleStep::scatter(Index tile, Task& task, std::function<ObjectList(TaskContext&)> find) {
  Sent& sent = sent_[tile];
  sent.staying = series_.make(2 * tile, task.rank);
  sent.leaving = series_.make(2 * tile + 1, task.rank);
  task.body = [this, tile, find = std::move(find), staying_output = task.write(sent.staying),
               leaving_output = task.write(sent.leaving)](TaskContext& context) {
    const ObjectList found = find(context);
    const ObjectsView objects(found.entries, found.runs);
    ObjectList staying;
    staying.runs.reserve(found.runs.size());
    ObjectList leaving;
    std::map<Index, Box> boxes;
    for (Index index = 0; index < objects.size(); ++index) {
      const Index to = destination(objects.key(index));
      (stays(tile, to) ? staying : leaving)
          .add(objects[index], objects.key(index), objects.label(index));
      boxes[to] = hull(boxes[to], box_of(objects[index], grid.image_size()));
    }
    context.store(staying_output, staying.entries, staying.runs);
    context.store(leaving_output, leaving.entries, leaving.runs);
    for (const auto& [to, box] : boxes) sent_[tile].routes.push_back({tile, to, box});
  };
  run.queue.submit(std::move(task));
}

void ShuffleStep::begin() {
  run.queue.barrier();
  std::vector<Route> known;
  for (const Sent& sent : sent_) known.insert(known.end(), sent.routes.begin(), sent.routes.end());
  std::vector<Box>& reach = site.output->reach;
  reach.resize(grid.count());
  for (const Route& route : run.ranks().concatenate(known)) {
    const Sent& sent = sent_[route.from];
    arriving_[route.to].push_back(stays(route.from, route.to) ? sent.staying : sent.leaving);
    reach[route.to] = hull(reach[route.to], route.box);
  }
  sent_.clear();
}

void ShuffleStep::submit(Index tile, const std::vector<Window>& /*windows*/) {
  const std::vector<DatumPtr> arriving = std::exchange(arriving_[tile], {});
  if (arriving.empty()) {
    site.output->put(tile, {});
    return;
  }
  Task task = task_for(tile, "join pieces");
  task.has_cuda = false;
  task.estimate = estimate_by_objects();
  std::vector<Input> inputs;
  inputs.reserve(arriving.size());
  for (const DatumPtr& datum : arriving) inputs.push_back(task.read(datum));
  const DatumPtr joined = site.output->new_variable_datum(tile, task.rank);
  task.body = [this, tile, inputs, output = task.write(joined)](TaskContext& context) {
    std::vector<ObjectPiece> pieces;
    for (const Input input : inputs) {
      const ObjectsView objects(context.bytes(input));
      for (Index index = 0; index < objects.size(); ++index) {
        const RasterKey key = objects.key(index);
        if (destination(key) == tile) pieces.push_back({key, objects[index], objects.label(index)});
      }
    }
    const ObjectList objects = join_pieces(std::move(pieces));
    context.store(output, objects.entries, objects.runs);
  };
  run.queue.submit(std::move(task));
  site.output->put(tile, {joined});
}

void ShuffleStep::finish() { arriving_.clear(); }

}  // namespace tilewave::detail
