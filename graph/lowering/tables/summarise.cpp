#include <mutex>
#include <utility>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/tables/column_tally.hpp"

namespace tilewave::detail {
namespace {

using Row = std::span<const double>;

/// Keeps a table's rows, and passes over them until each group's quartiles are known. Tasks add to
/// their rank's counts, which the ranks then sum. The rows of a small group take less room than
/// those counts, and so are gathered instead.
class SummariseStep final : public Step {
 public:
  SummariseStep(const Site& where, const Summarise& summarise)
      : Step(where),
        summarise_(summarise),
        columns_(std::ssize(summarise.columns)),
        tiles_(grid.count()) {}

  void finish() override {
    std::erase(tiles_, nullptr);
    find_totals();
    for (auto next = groups_.begin(); next != groups_.end();) {
      constexpr Index most_values = 4 << 20;
      Batch small;
      Batch large;
      for (Index values = 0; next != groups_.end() && values < most_values; ++next) {
        Group& group = next->second;
        const bool is_small = summarise_.key_column && group.rows < QuartileSearch::tally_size;
        (is_small ? small : large)[next->first] = &group;
        values += columns_ * std::min(group.rows, QuartileSearch::tally_size);
      }
      if (!small.empty()) gather(small);
      if (!large.empty()) search(large);
    }
    tiles_.clear();
    groups_.clear();
    summarise_.take(std::exchange(result_, {}));
  }

 private:
  struct Group {
    Index rows = 0;
    std::vector<ColumnTotals> totals;
    Index first_search = 0;
  };
  using Groups = std::map<Index, Group>;
  using Batch = std::map<Index, Group*>;

  void submit(Index tile, const std::vector<Window>& windows) override {
    tiles_[tile] = windows[0].tile().datum;
  }

  /// Calls `take` with the rows of each tile.
  void pass(const std::string& stage, const std::function<void(Row)>& take) {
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

  template <class Visit>
  void for_each_row(Row rows, const Visit& visit) const {
    for (Index first = 0; first < std::ssize(rows); first += columns_) {
      const double key = summarise_.key_column ? rows[first + *summarise_.key_column] : 0;
      if (key == std::floor(key) && std::abs(key) <= 0x1p53)
        visit(static_cast<Index>(key), rows.subspan(first, columns_));
    }
  }

  Group& group_in(Groups& groups, Index key) const {
    Group& group = groups[key];
    group.totals.resize(columns_);
    return group;
  }

  void add(Index key, Index rows, const ColumnTotals* totals) {
    Group& group = group_in(groups_, key);
    group.rows += rows;
    for (ColumnTotals& total : group.totals) total += *totals++;
  }

  void find_totals() {
    pass("totals", [this](Row rows) {
      Groups own;
      for_each_row(rows, [&](Index key, Row row) {
        Group& group = group_in(own, key);
        ++group.rows;
        for (Index column = 0; column < columns_; ++column) {
          if (std::isfinite(row[column])) group.totals[column].add(in_millionths(row[column]));
        }
      });
      const std::lock_guard lock(mutex_);
      for (const auto& [key, group] : own) add(key, group.rows, group.totals.data());
    });
    std::vector<std::array<Index, 2>> sizes;
    std::vector<ColumnTotals> totals;
    for (const auto& [key, group] : std::exchange(groups_, {})) {
      sizes.push_back({key, group.rows});
      totals.insert(totals.end(), group.totals.begin(), group.totals.end());
    }
    sizes = run.ranks().concatenate(sizes);
    totals = run.ranks().concatenate(totals);
    for (Index at = 0; at < std::ssize(sizes); ++at)
      add(sizes[at][0], sizes[at][1], &totals[at * columns_]);
  }

  void gather(const Batch& batch) {
    std::vector<double> gathered;
    pass("gather", [&](Row rows) {
      const std::lock_guard lock(mutex_);
      for_each_row(rows, [&](Index key, Row row) {
        if (batch.contains(key)) gathered.insert(gathered.end(), row.begin(), row.end());
      });
    });
    gathered = run.ranks().concatenate(gathered);
    std::map<Index, std::vector<Row>> members;
    for_each_row(gathered, [&](Index key, Row row) { members[key].push_back(row); });
    for (const auto& [key, rows] : members) {
      TableSummary& summary = result_[key] = {std::ssize(rows)};
      for (Index column = 0; column < columns_; ++column) {
        std::vector<Index> units;
        for (const Row row : rows) {
          if (std::isfinite(row[column])) units.push_back(in_millionths(row[column]));
        }
        summary.columns.push_back(summary_of(summarise_.columns[column], std::move(units)));
      }
    }
  }

  void search(const Batch& batch) {
    std::vector<QuartileSearch> searches;
    for (const auto& [key, group] : batch) {
      group->first_search = std::ssize(searches);
      for (Index column = 0; column < columns_; ++column)
        searches.emplace_back(summarise_.columns[column], group->totals[column]);
    }
    while (!std::all_of(searches.begin(), searches.end(), std::mem_fn(&QuartileSearch::is_done))) {
      std::vector<Index> tallies(searches.size() * QuartileSearch::tally_size);
      const auto tally = [&](Index place) {
        return std::span(tallies).subspan(place * QuartileSearch::tally_size,
                                          QuartileSearch::tally_size);
      };
      const auto count = [&](Index key, Row row) {
        const auto found = batch.find(key);
        if (found == batch.end()) return;
        for (Index place = found->second->first_search; const double value : row) {
          if (!searches[place].is_done() && std::isfinite(value))
            searches[place].count(in_millionths(value), tally(place));
          ++place;
        }
      };
      pass("quartiles", [&](Row rows) { for_each_row(rows, count); });
      run.ranks().sum(tallies);
      for (Index place = 0; place < std::ssize(searches); ++place)
        searches[place].narrow(tally(place));
    }
    for (const auto& [key, group] : batch) {
      TableSummary& summary = result_[key] = {group->rows};
      for (const QuartileSearch& done : std::span(searches).subspan(group->first_search, columns_))
        summary.columns.push_back(done.summary());
      for (ColumnSummary& column : summary.columns) {
        if (!summarise_.key_column) continue;
        column.histogram = {};
        column.bin_width = NAN;
      }
    }
  }

  const Summarise& summarise_;
  Index columns_;
  std::mutex mutex_;
  std::vector<DatumPtr> tiles_;
  Groups groups_;
  std::map<Index, TableSummary> result_;
};

}  // namespace

void lower(const Site& site, const Summarise& summarise, Schedule& schedule) {
  schedule.add<SummariseStep>(site, summarise);
}

}  // namespace tilewave::detail
