#include "tilewave/graph/lowering/sinks/collect.hpp"

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/gather.hpp"

namespace tilewave::detail {
namespace {

class CopyNumbersStep final : public Step {
 public:
  CopyNumbersStep(const Site& where, const Port& statistic, const CollectStatistic& collect)
      : Step(where), statistic_(statistic), collect_(collect) {
    visits_all = false;
  }
  void finish() override { *collect_.result = statistic_.numbers; }

 private:
  void submit(Index /*tile*/, const std::vector<Window>& /*windows*/) override {
    throw InternalError("a statistic has no tiles");
  }

  const Port& statistic_;
  const CollectStatistic& collect_;
};

}  // namespace

void CollectStep::allocate() { pixels = Raster(grid.image_size(), site.inputs[0]->format); }

void CollectStep::begin() {
  if (!target) run.on_first_rank([&] { allocate(); });
  Port& input = *site.inputs[0];
  const View whole = target.value_or(pixels.view());
  if (input.readers == 1 && run.works_in_place(whole)) input.destination = whole;
}

void CollectStep::submit(Index /*tile*/, const std::vector<Window>& windows) {
  if (site.inputs[0]->is_at_destination(windows[0].tile())) return;
  Task task("collect", 0);
  task.body = [this, tile = TaskWindow(task, windows[0])](TaskContext& context) {
    const ConstView view = tile.view(context);
    const std::lock_guard lock(mutex_);  // Binary tiles may share a word.
    copy_pixels(view, target.value_or(pixels.view()));
  };
  run.queue.submit(std::move(task));
}

void CollectStep::finish() {
  run.queue.barrier();
  then_(*this);
}

void CollectStep::broadcast() {
  run.queue.together([&] {
    if (run.ranks().rank() != 0) allocate();
  });
  const auto size = static_cast<std::size_t>(pixels.format().bytes(pixels.size()));
  run.ranks().broadcast({pixels.view().data, size}, 0);
}

void lower(const Site& site, const CollectImage& collect, Schedule& schedule) {
  auto& collecting = schedule.add<CollectStep>(site, [&collect](CollectStep& step) {
    if (step.target) return;
    step.broadcast();
    Raster pixels = std::move(step.pixels);
    if (collect.target) return copy_pixels(pixels.view(), *collect.target);
    *collect.result = std::move(pixels);
  });
  if (site.run.ranks().count() == 1) collecting.target = collect.target;
}

void lower(const Site& site, const Gather& gather, Schedule& schedule) {
  schedule.add<CollectStep>(
      site, [&gather, &run = site.run, &numbers = site.output->numbers](CollectStep& step) {
        run.on_first_rank([&] { numbers = gather.cpu(step.pixels.view()); });
        run.ranks().broadcast_resized(numbers, 0);
        step.pixels = {};
      });
}

void lower(const Site& site, const CollectStatistic& collect, Schedule& schedule) {
  schedule.add<CopyNumbersStep>(site.reading({}), *site.inputs[0], collect);
}

}  // namespace tilewave::detail
