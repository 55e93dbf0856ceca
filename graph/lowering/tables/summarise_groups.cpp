#include <mutex>

#include <utility>
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/tables/column_tally.hpp"

namespace tilewave::detail {
namespace {

/// Tasks add to their rank's totals, which the ranks then sum.
class SummariseGroupsStep final : public Step {
 public:
  SummariseGroupsStep(const Site& where, const SummariseGroups& summarise)
      : Step(where), summarise_(summarise), columns_(std::ssize(summarise.columns)) {}

  void finish() override {
    run.queue.barrier();
    std::vector<Index> keys;
    std::vector<ColumnTotals> totals;
    for (const auto& [key, own] : std::exchange(groups_, {})) {
      keys.push_back(key);
      totals.insert(totals.end(), own.begin(), own.end());
    }
    keys = run.ranks().concatenate(keys);
    totals = run.ranks().concatenate(totals);
    for (Index at = 0; at < std::ssize(totals); ++at)
      totals_of(keys[at / columns_])[at % columns_] += totals[at];
    std::map<Index, TableSummary> result;
    for (const auto& [key, all] : groups_) {
      TableSummary& group = result[key] = {all[summarise_.key_column].count};
      for (Index column = 0; column < columns_; ++column)
        group.columns.push_back(summary_of(summarise_.columns[column], all[column]));
    }
    summarise_.take(std::move(result));
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    const DatumPtr& rows = windows[0].tile().datum;
    if (!rows) return;
    Task task = task_for(tile, "groups");
    task.rank = rows->owner();
    task.body = [this, input = task.read(rows)](TaskContext& context) {
      add(SectionReader(context.bytes(input)).next<double>());
    };
    run.queue.submit(std::move(task));
  }

  void add(std::span<const double> rows) {
    const std::lock_guard lock(mutex_);
    for (Index row = 0; row < std::ssize(rows); row += columns_) {
      const double key = rows[row + summarise_.key_column];
      if (!(key == std::floor(key) && std::abs(key) <= 0x1p53)) continue;
      std::vector<ColumnTotals>& totals = totals_of(static_cast<Index>(key));
      for (Index column = 0; column < columns_; ++column) {
        if (const double value = rows[row + column]; std::isfinite(value))
          totals[column].add(in_millionths(value));
      }
    }
  }

  std::vector<ColumnTotals>& totals_of(Index key) {
    return groups_.try_emplace(key, columns_).first->second;
  }

  const SummariseGroups& summarise_;
  Index columns_;
  std::mutex mutex_;
  std::map<Index, std::vector<ColumnTotals>> groups_;
};

}  // namespace

void lower(const Site& site, const SummariseGroups& summarise, Schedule& schedule) {
  schedule.add<SummariseGroupsStep>(site, summarise);
}

}  // namespace tilewave::detail
