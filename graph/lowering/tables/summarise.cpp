#include <mutex>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/tables/column_tally.hpp"

namespace tilewave::detail {
namespace {

/// Keeps a table's rows, and passes over them until the quartiles are known. Tasks add to their
/// rank's counts, which the ranks then sum.
class SummariseStep final : public Step {
 public:
  SummariseStep(const Site& where, const Summarise& summarise)
      : Step(where),
        summarise_(summarise),
        columns_(std::ssize(summarise.columns)),
        totals_(columns_),
        tiles_(grid.count()) {}

  void finish() override {
    std::erase(tiles_, nullptr);
    pass("totals", [this](std::span<const double> rows) { add_totals(rows); });
    Index rows = rows_;
    run.ranks().sum({&rows, 1});
    start_searches();
    while (
        !std::all_of(searches_.begin(), searches_.end(), std::mem_fn(&QuartileSearch::is_done))) {
      tallies_.assign(columns_ * QuartileSearch::tally_size, 0);
      pass("quartiles", [this](std::span<const double> values) { count_digits(values); });
      run.ranks().sum(tallies_);
      for (Index column = 0; column < columns_; ++column) searches_[column].narrow(tally(column));
    }
    tiles_.clear();
    TableSummary& result = summarise_.result->emplace(TableSummary{rows});
    for (const QuartileSearch& search : searches_) result.columns.push_back(search.summary());
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    tiles_[tile] = windows[0].tile().datum;
  }

  void pass(const std::string& stage, const std::function<void(std::span<const double>)>& take) {
    // Every rank walks every task, so they had better be few.
    const Index tiles_per_task = std::clamp<Index>(run.settings.block_tiles / 16, 1, 8);
    for (Index first = 0; first < std::ssize(tiles_); first += tiles_per_task) {
      Task task("summarise: " + stage, tiles_[first]->owner());
      task.estimate.nanoseconds_per_byte = 1;
      std::vector<Input> inputs;
      for (Index tile = first; tile < std::min(first + tiles_per_task, std::ssize(tiles_)); ++tile)
        inputs.push_back(task.read(tiles_[tile]));
      task.body = [take, inputs](TaskContext& context) {
        for (const Input input : inputs) take(SectionReader(context.bytes(input)).next<double>());
      };
      run.queue.submit(std::move(task));
    }
    run.queue.barrier();
  }

  void add_totals(std::span<const double> rows) {
    std::vector<ColumnTotals> own(columns_);
    for (Index row = 0; row < std::ssize(rows); row += columns_) {
      for (Index column = 0; column < columns_; ++column) {
        if (std::isfinite(rows[row + column])) own[column].add(in_millionths(rows[row + column]));
      }
    }
    const std::lock_guard lock(mutex_);
    rows_ += std::ssize(rows) / columns_;
    for (Index column = 0; column < columns_; ++column) totals_[column] += own[column];
  }

  void start_searches() {
    const std::vector<ColumnTotals> all = run.ranks().concatenate(totals_);
    for (Index column = 0; column < columns_; ++column) {
      ColumnTotals total;
      for (Index at = column; at < std::ssize(all); at += columns_) total += all[at];
      searches_.emplace_back(summarise_.columns[column], total);
    }
  }

  std::span<Index> tally(Index column) {
    return std::span(tallies_).subspan(column * QuartileSearch::tally_size,
                                       QuartileSearch::tally_size);
  }

  void count_digits(std::span<const double> rows) {
    for (Index column = 0; column < columns_; ++column) {
      if (searches_[column].is_done()) continue;
      for (Index at = column; at < std::ssize(rows); at += columns_) {
        if (std::isfinite(rows[at]))
          searches_[column].count(in_millionths(rows[at]), tally(column));
      }
    }
  }

  const Summarise& summarise_;
  Index columns_;
  std::mutex mutex_;
  Index rows_ = 0;
  std::vector<ColumnTotals> totals_;
  std::vector<QuartileSearch> searches_;
  std::vector<Index> tallies_;
  std::vector<DatumPtr> tiles_;
};

}  // namespace

void lower(const Site& site, const Summarise& summarise, Schedule& schedule) {
  schedule.add<SummariseStep>(site, summarise);
}

}  // namespace tilewave::detail
