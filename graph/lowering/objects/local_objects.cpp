#include "tilewave/graph/patterns/local_objects.hpp"
#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/object_filter.hpp"

/// The patterns that give objects without any passing from tile to tile.
namespace tilewave::detail {
namespace {

class LocalObjectsStep final : public Step {
 public:
  LocalObjectsStep(const Site& where, const LocalObjects& find) : Step(where), find_(find) {
    supplies(site.output);
    is_worth_a_journal = true;
    for (Index tile = 0; tile < grid.count(); ++tile) {
      Box reach = grid.box(tile).grown({find.largest_side - 1, 0});
      reach.end.y += find.largest_side - 1;
      site.output->reach.push_back(intersection(reach, grid.bounds()));
    }
  }

  std::vector<Need> needs(Index tile) const override {
    std::vector<Need> all;
    for (Port* input : site.inputs) all.push_back({input, grid.box(tile).grown(find_.halo), tile});
    return all;
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (const auto seeds = windows.back().constant(); seeds && seeds->is_zero()) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    const DatumPtr objects = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, tile, inputs = read_windows(task, windows),
                 output = task.write(objects)](TaskContext& context) {
      // Glass beside tissue is not worth putting together.
      const bool is_bare = context.processor().gpu == nullptr && inputs.back().is_clear(context);
      const ObjectList found =
          is_bare ? ObjectList() : find_in(tile, views_of(inputs, context), context.processor());
      context.store(output, found.entries, found.runs);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {objects});
  }

  ObjectList find_in(Index tile, std::span<const ConstView> inputs,
                     const Processor& processor) const {
    const Box box = grid.box(tile);
    ObjectList found;
    const std::function<void(Object)> emit = [&](Object object) {
      if (object.empty()) return;
      if (!box.holds(object[0].first()) || !site.output->reach[tile].contains(box_of(object))) {
        throw Error(site.node.name + ": an object starts outside its tile, or is too large");
      }
      found.add(object, raster_key(object[0].first()));
    };
    if (processor.gpu != nullptr) {
      find_.cuda(inputs, box, emit, *processor.gpu, processor.scratch);
    } else {
      find_.cpu(inputs, box, emit, processor.scratch);
    }
    const ObjectsView objects(found.entries, found.runs);
    std::vector<ObjectPiece> pieces;
    for (Index index = 0; index < objects.size(); ++index)
      pieces.push_back({objects.key(index), objects[index]});
    return join_pieces(std::move(pieces));
  }

  const LocalObjects& find_;
};

class FilterStep final : public Step {
 public:
  FilterStep(const Site& where, const ObjectFilter& filter) : Step(where), filter_(filter) {
    supplies(site.output);
  }

  void begin() override { site.output->reach = site.inputs[0]->reach; }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (!windows[0].tile().datum) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    const DatumPtr objects = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, input = task.read(windows[0].tile().datum),
                 output = task.write(objects)](TaskContext& context) {
      ObjectList kept;
      const ObjectsView all(context.bytes(input));
      for (Index index = 0; index < all.size(); ++index) {
        if (filter_.keep(all[index])) kept.add(all[index], all.key(index), all.label(index));
      }
      context.store(output, kept.entries, kept.runs);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {objects});
  }

  const ObjectFilter& filter_;
};

}  // namespace

void lower(const Site& site, const LocalObjects& find, Schedule& schedule) {
  schedule.add<LocalObjectsStep>(site, find);
}

void lower(const Site& site, const ObjectFilter& filter, Schedule& schedule) {
  schedule.add<FilterStep>(site, filter);
}

}  // namespace tilewave::detail
