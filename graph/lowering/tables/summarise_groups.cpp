#include <mutex>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/tables/column_tally.hpp"

namespace tilewave::detail {
namespace {

/// Tasks add to their rank's totals, which the ranks then sum.
class SummariseGroupsStep final : public Step {
 public:
  SummariseGroupsStep(const Site& where, const SummariseGroups& summarise)
      : Step(where),
        summarise_(summarise),
        columns_(std::ssize(summarise.columns)),
        totals_(summarise.groups * columns_) {}

  void finish() override {
    run.queue.barrier();
    const std::vector<ColumnTotals> of_ranks = run.ranks().concatenate(totals_);
    std::vector<ColumnTotals> all(totals_.size());
    for (std::size_t at = 0; at < of_ranks.size(); ++at) all[at % all.size()] += of_ranks[at];
    std::vector<TableSummary>& result = summarise_.result->emplace();
    for (Index first = 0; first < std::ssize(all); first += columns_) {
      TableSummary& group =
          result.emplace_back(TableSummary{all[first + summarise_.key_column].count});
      for (Index column = 0; column < columns_; ++column) {
        group.columns.push_back(summary_of(summarise_.columns[column], all[first + column]));
      }
    }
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
      if (key < 1 || key > static_cast<double>(summarise_.groups) || key != std::floor(key))
        continue;
      for (Index column = 0; column < columns_; ++column) {
        const double value = rows[row + column];
        if (std::isfinite(value))
          totals_[(static_cast<Index>(key) - 1) * columns_ + column].add(in_millionths(value));
      }
    }
  }

  const SummariseGroups& summarise_;
  Index columns_;
  std::mutex mutex_;
  std::vector<ColumnTotals> totals_;
};

}  // namespace

void lower(const Site& site, const SummariseGroups& summarise, Schedule& schedule) {
  schedule.add<SummariseGroupsStep>(site, summarise);
}

}  // namespace tilewave::detail
