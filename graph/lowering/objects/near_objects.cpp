#include "tilewave/graph/patterns/near_objects.hpp"

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

PlacedObject placed(const ObjectsView& objects, Index index, Size image) {
  const Point first = pixel_of(objects.key(index));
  return {objects[index], box_of(objects[index], image), first.y * image.width + first.x,
          objects.label(index)};
}

/// Finds the objects whose boxes meet a box within some region, through a grid of cells.
class BoxIndex {
 public:
  BoxIndex(std::vector<PlacedObject> objects, const Box& region)
      : objects_(std::move(objects)),
        corner_(region.begin),
        cells_(region.size(), side_for(region.size())),
        members_(cells_.count()) {
    std::sort(objects_.begin(), objects_.end(),
              [](const auto& a, const auto& b) { return a.key < b.key; });
    for (std::size_t index = 0; index < objects_.size(); ++index)
      cells_.visit_under(objects_[index].box.moved(Point() - corner_),
                         [&](Index cell) { members_[cell].push_back(index); });
  }

  /// In the order of their keys, and valid until the next call.
  std::span<const PlacedObject> meeting(const Box& box) {
    indices_.clear();
    cells_.visit_under(box.moved(Point() - corner_), [&](Index cell) {
      std::copy_if(
          members_[cell].begin(), members_[cell].end(), std::back_inserter(indices_),
          [&](std::size_t index) { return !intersection(objects_[index].box, box).empty(); });
    });
    std::sort(indices_.begin(), indices_.end());
    indices_.erase(std::unique(indices_.begin(), indices_.end()), indices_.end());
    found_.clear();
    for (const std::size_t index : indices_) found_.push_back(objects_[index]);
    return found_;
  }

 private:
  static Index side_for(Size region) {
    return std::max<Index>(
        32, std::max({region.width, region.height, region.depth}) / (region.depth > 1 ? 32 : 128));
  }

  std::vector<PlacedObject> objects_;
  Point corner_;
  TileGrid cells_;
  std::vector<std::vector<std::size_t>> members_;
  std::vector<std::size_t> indices_;
  std::vector<PlacedObject> found_;
};

class NearStep : public Step {
 public:
  NearStep(const Site& where, Point margin) : Step(where), margin_(margin), owners_(grid.count()) {
    supplies(site.output);
  }

  void begin() override {
    for (Index from = 0; from < grid.count() && site.inputs.size() > 1; ++from)
      grid.visit_under(site.inputs[1]->reach[from], [&](Index to) { owners_[to].push_back(from); });
  }

  std::vector<Need> needs(Index tile) const final {
    if (site.inputs[0]->reach[tile].empty()) return {};
    const Box region = region_of(tile);
    std::vector<Index> sources;
    grid.visit_under(region, [&](Index under) {
      std::copy_if(
          owners_[under].begin(), owners_[under].end(), std::back_inserter(sources),
          [&](Index from) { return !intersection(site.inputs[1]->reach[from], region).empty(); });
    });
    std::sort(sources.begin(), sources.end());
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    std::vector<Need> all{{site.inputs[0], grid.box(tile)}};
    for (const Index from : sources) all.push_back({site.inputs[1], grid.box(from)});
    return all;
  }

 protected:
  virtual void compute(TaskContext& context, const ObjectsView& own, BoxIndex& others,
                       Output output) const = 0;

 private:
  Box region_of(Index tile) const {
    return intersection(site.inputs[0]->reach[tile].grown(margin_), grid.bounds());
  }

  void submit(Index tile, const std::vector<Window>& windows) final {
    if (windows.empty() || !windows[0].tile().datum) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    std::vector<Input> inputs;
    inputs.reserve(windows.size());
    for (const Window& window : windows) inputs.push_back(task.read(window.tile().datum));
    const DatumPtr result = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, region = region_of(tile), inputs,
                 output = task.write(result)](TaskContext& context) {
      std::vector<PlacedObject> others;
      for (const Input input : std::span(inputs).subspan(1)) {
        const ObjectsView objects(context.bytes(input));
        for (Index index = 0; index < objects.size(); ++index) {
          const PlacedObject other = placed(objects, index, grid.image_size());
          if (!intersection(other.box, region).empty()) others.push_back(other);
        }
      }
      BoxIndex index(std::move(others), region);
      compute(context, ObjectsView(context.bytes(inputs[0])), index, output);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {result});
  }

  Point margin_;
  std::vector<std::vector<Index>> owners_;  ///< The tiles whose other objects may reach into each.
};

class CompareStep final : public NearStep {
 public:
  CompareStep(const Site& where, const CompareObjects& compare)
      : NearStep(where, compare.margin), compare_(compare) {}

 private:
  void compute(TaskContext& context, const ObjectsView& own, BoxIndex& others,
               Output output) const override {
    const std::size_t width = compare_.columns.size();
    const auto values = context.scratch().filled<double>(own.size() * width, 0);
    for (Index index = 0; index < own.size(); ++index) {
      const PlacedObject object = placed(own, index, grid.image_size());
      compare_.cpu(object, others.meeting(object.box.grown(compare_.margin)),
                   values.subspan(index * width, width));
    }
    context.store(output, values, own.keys());
  }

  const CompareObjects& compare_;
};

class ReshapeStep final : public NearStep {
 public:
  ReshapeStep(const Site& where, const ReshapeObjects& reshape)
      : NearStep(where, reshape.margin), reshape_(reshape) {}

  void begin() override {
    NearStep::begin();
    for (const Box& reach : site.inputs[0]->reach)
      site.output->reach.push_back(reach.empty() ? Box() : grown(reach));
  }

 private:
  Box grown(const Box& box) const {
    return intersection(box.grown(reshape_.growth), grid.bounds());
  }

  void compute(TaskContext& context, const ObjectsView& own, BoxIndex& others,
               Output output) const override {
    ObjectList reshaped;
    std::vector<Run> runs;
    for (Index index = 0; index < own.size(); ++index) {
      const Scratch::Scope scope(context.scratch());
      const PlacedObject object = placed(own, index, grid.image_size());
      runs.clear();
      reshape_.cpu(object, others.meeting(object.box.grown(reshape_.margin)), runs,
                   context.scratch());
      if (runs.empty()) continue;
      if (!grown(object.box).contains(box_of(runs, grid.image_size())))
        throw Error(site.node.name + ": an object grows by more than was declared");
      reshaped.add(runs, own.key(index), object.label);
    }
    context.store(output, reshaped.entries, reshaped.runs);
  }

  const ReshapeObjects& reshape_;
};

}  // namespace

void lower(const Site& site, const CompareObjects& compare, Schedule& schedule) {
  schedule.add<CompareStep>(site, compare);
}

void lower(const Site& site, const ReshapeObjects& reshape, Schedule& schedule) {
  schedule.add<ReshapeStep>(site, reshape);
}

}  // namespace tilewave::detail
