#include <fmt/core.h>

#include <mutex>
#include <utility>

#include "tilewave/core/runtime/memory/tile_memory.hpp"
#include "tilewave/graph/lowering/components/component_tree.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/objects/shuffle.hpp"
#include "tilewave/graph/patterns/find_objects.hpp"
#include "tilewave/graph/patterns/object_transform.hpp"

namespace tilewave::detail {
namespace {

/// Cuts a tile into its pieces of objects, each keyed by the first pixel of the whole.
class CutStep final : public Step {
 public:
  CutStep(const Site& where, const FindObjects& find, ComponentTreeStep& tree, ShuffleStep& shuffle)
      : Step(where), find_(find), tree_(tree), shuffle_(shuffle) {}

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    const DatumPtr verdicts = tree_.take_verdicts(tile);
    if (!verdicts) return;
    Task task = task_for(tile);
    shuffle_.scatter(
        tile, task,
        [this, inputs = read_windows(task, windows),
         whole = task.read(verdicts)](TaskContext& context) {
          TileComponents components =
              components_of(tree_.source_in(inputs, context), context.processor());
          components.complete(SectionReader(context.bytes(whole)).next<ComponentFacts>());
          return cut(components, context);
        });
  }

  ObjectList cut(const TileComponents& components, TaskContext& context) const {
    const RunComponents& found = components.found;
    const auto next_place = context.scratch().filled<Index>(found.count, 0);
    for (const std::int32_t component : found.component) ++next_place[component];

    constexpr Index dropped = -1;
    ObjectList pieces;
    Index end = 0;
    for (std::int32_t component = 0; component < found.count; ++component) {
      const ComponentFacts& facts = components.facts[component];
      const Box box = facts.box();
      if (find_.largest_side > 0 && std::max(box.width(), box.height()) > find_.largest_side) {
        next_place[component] = dropped;
        continue;
      }
      end += std::exchange(next_place[component], end);
      pieces.entries.push_back({facts.first, end});
    }
    pieces.runs.resize(end);
    for (std::size_t index = 0; index < found.runs.size(); ++index) {
      const std::int32_t component = found.component[index];
      if (next_place[component] != dropped) {
        pieces.runs[next_place[component]++] = found.runs[index];
      } else if (raster_key(found.runs[index].first()) == components.facts[component].first) {
        context.count("dropped_objects", 1);
      }
    }
    return pieces;
  }

  const FindObjects& find_;
  ComponentTreeStep& tree_;
  ShuffleStep& shuffle_;
};

class TransformStep final : public Step {
 public:
  TransformStep(const Site& where, const ObjectTransform& transform, ShuffleStep& shuffle)
      : Step(where), transform_(transform), shuffle_(shuffle) {}

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (!windows[0].tile().datum) return;
    Task task = task_for(tile);
    shuffle_.scatter(
        tile, task, [this, input = task.read(windows[0].tile().datum)](TaskContext& context) {
          return transform(ObjectsView(context.bytes(input)).all(), context.processor());
        });
  }

  ObjectList transform(std::span<const Object> objects, const Processor& processor) const {
    ObjectList parts;
    const std::function<void(Object)> emit = [&parts](Object part) {
      if (!part.empty()) parts.add(part, raster_key(part[0].first()));
    };
    if (processor.gpu != nullptr) {
      transform_.cuda(objects, emit, *processor.gpu, processor.scratch);
      return parts;
    }
    for (const Object object : objects) {
      if (is_large(object)) {
        // One at a time, in memory that is given back.
        const std::lock_guard lock(large_object_);
        Scratch own;
        transform_.cpu(object, emit, own);
      } else {
        const Scratch::Scope scope(processor.scratch);
        transform_.cpu(object, emit, processor.scratch);
      }
    }
    return parts;
  }

  /// Throws if it is too large even alone.
  bool is_large(Object object) const {
    const Index bytes = transform_.working_bytes ? transform_.working_bytes(object) : 0;
    if (bytes > run.settings.limits.largest_task) {
      throw Error(fmt::format(
          "{}: an object of {} pixels needs a budget of {} MiB, but that is {} MiB; allow more "
          "memory, or leave large objects out",
          site.node.name, area_of(object), budget_for_tiles(bytes / 3 * 4 + 4) >> 20,
          run.settings.memory_bytes >> 20));
    }
    return bytes > run.settings.limits.largest_shared_task / 4;
  }

  const ObjectTransform& transform_;
  ShuffleStep& shuffle_;
  mutable std::mutex large_object_;
};

}  // namespace

void lower(const Site& site, const FindObjects& find, Schedule& schedule) {
  auto& tree = schedule.add<ComponentTreeStep>(site, true, find.connectivity);
  auto& shuffle = schedule.add<ShuffleStep>(site.in_phase(site.phase + 2));
  schedule.add<CutStep>(site.in_phase(site.phase + 1), find, tree, shuffle);
}

void lower(const Site& site, const ObjectTransform& transform, Schedule& schedule) {
  auto& shuffle = schedule.add<ShuffleStep>(site.in_phase(site.phase + 1));
  schedule.add<TransformStep>(site, transform, shuffle);
}

}  // namespace tilewave::detail
