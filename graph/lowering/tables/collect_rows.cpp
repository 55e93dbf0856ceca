#include <mutex>
#include <numeric>

#include <utility>
#include "tilewave/core/tables/rows_view.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/gather_rows.hpp"

namespace tilewave::detail {
namespace {

/// Tasks add to their rank's rows, and every rank then gets those of all.
class CollectRowsStep final : public Step {
 public:
  CollectRowsStep(const Site& where, std::function<void(Rows)> then)
      : Step(where.reading({where.inputs[0]})), then_(std::move(then)) {}

  void finish() override {
    run.queue.barrier();
    const std::vector<RasterKey> keys = run.ranks().concatenate(std::exchange(keys_, {}));
    const std::vector<double> values = run.ranks().concatenate(std::exchange(values_, {}));
    run.queue.together([&] {
      std::vector<std::size_t> order(keys.size());
      std::iota(order.begin(), order.end(), 0);
      std::sort(order.begin(), order.end(),
                [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
      Rows rows{site.inputs[0]->columns};
      const std::size_t width = rows.columns.size();
      rows.values.reserve(values.size());
      for (const std::size_t row : order)
        std::copy_n(values.data() + row * width, width, std::back_inserter(rows.values));
      then_(std::move(rows));
    });
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (!windows[0].tile().datum) return;
    Task task = task_for(tile, "rows");
    task.body = [this, input = task.read(windows[0].tile().datum)](TaskContext& context) {
      const RowsView rows(context.bytes(input));
      const std::lock_guard lock(mutex_);
      keys_.insert(keys_.end(), rows.keys.begin(), rows.keys.end());
      values_.insert(values_.end(), rows.values.begin(), rows.values.end());
    };
    run.queue.submit(std::move(task));
  }

  std::function<void(Rows)> then_;
  std::mutex mutex_;
  std::vector<RasterKey> keys_;
  std::vector<double> values_;
};

}  // namespace

void lower(const Site& site, const CollectRows& collect, Schedule& schedule) {
  schedule.add<CollectRowsStep>(site, [&collect](Rows rows) { *collect.result = std::move(rows); });
}

void lower(const Site& site, const GatherRows& gather, Schedule& schedule) {
  schedule.add<CollectRowsStep>(site, [&gather, site](const Rows& rows) {
    std::vector<std::span<const double>> statistics;
    for (const Port* port : std::span(site.inputs).subspan(1))
      statistics.emplace_back(port->numbers);
    site.output->numbers = gather.cpu(rows, statistics);
  });
}

}  // namespace tilewave::detail
