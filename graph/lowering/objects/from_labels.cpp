#include <mutex>

#include <utility>
#include "tilewave/core/objects/volume.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/objects/shuffle.hpp"
#include "tilewave/graph/patterns/objects_from_labels.hpp"

namespace tilewave::detail {
namespace {

class LabelsStep final : public Step {
 public:
  LabelsStep(const Site& where, ShuffleStep& shuffle)
      : Step(where),
        shuffle_(shuffle),
        series_(run.queue.new_series(grid.count())),
        pieces_(grid.count()) {}

  void finish() override {
    run.queue.barrier();
    std::vector<First> all = run.ranks().concatenate(std::exchange(firsts_, {}));
    std::sort(all.begin(), all.end());
    for (std::size_t at = 1; at < all.size(); ++at) {
      const bool is_known = !firsts_.empty() && firsts_.back().label == all[at].label;
      if (all[at].label == all[at - 1].label && !is_known) firsts_.push_back(all[at - 1]);
    }
    for (const Index tile : run.placement(grid).order) {
      if (!pieces_[tile]) continue;
      Task task = task_for(tile, "find owners");
      task.estimate = {.nanoseconds_per_byte = 1};
      shuffle_.scatter(
          tile, task,
          [this, input = task.read(std::exchange(pieces_[tile], nullptr))](TaskContext& context) {
            return with_owners(ObjectsView(context.bytes(input)));
          });
    }
  }

 private:
  struct First {
    Index label;
    RasterKey key;
    friend bool operator<(const First& a, const First& b) {
      return std::tie(a.label, a.key) < std::tie(b.label, b.key);
    }
  };

  void submit(Index tile, const std::vector<Window>& windows) override {
    if (const auto value = windows[0].constant(); value && value->is_zero()) return;
    Task task = task_for(tile);
    pieces_[tile] = series_.make(tile, task.rank);
    task.body = [this, input = TaskWindow(task, windows[0]),
                 output = task.write(pieces_[tile])](TaskContext& context) {
      const ObjectList pieces = objects_in_labels(input.view(context), grid.image_size());
      context.store(output, pieces.entries, pieces.runs);
      const std::lock_guard lock(mutex_);
      for (const ObjectEntry& entry : pieces.entries) firsts_.push_back({entry.label, entry.key});
    };
    run.queue.submit(std::move(task));
  }

  ObjectList with_owners(const ObjectsView& pieces) const {
    ObjectList keyed;
    for (Index index = 0; index < pieces.size(); ++index) {
      const Index label = pieces.label(index);
      const auto shared = std::lower_bound(firsts_.begin(), firsts_.end(), First{label, 0});
      keyed.add(pieces[index],
                shared != firsts_.end() && shared->label == label ? shared->key : pieces.key(index),
                label);
    }
    return keyed;
  }

  ShuffleStep& shuffle_;
  DatumSeries series_;
  std::vector<DatumPtr> pieces_;
  std::mutex mutex_;
  /// Of this rank's pieces; then of the labels that lie in several tiles, in order.
  std::vector<First> firsts_;
};

}  // namespace

void lower(const Site& site, const ObjectsFromLabels& /*pattern*/, Schedule& schedule) {
  schedule.add<LabelsStep>(site, schedule.add<ShuffleStep>(site.in_phase(site.phase + 1)));
}

}  // namespace tilewave::detail
