#include "tilewave/graph/execution/gather_report.hpp"

#include <fstream>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace tilewave::detail {
namespace {

/// One line of what the ranks tell each other.
struct Entry {
  enum Kind : int { worker, codelet, counter };

  int rank = 0;
  int kind = worker;
  std::string name;
  TimeSpent amount;  ///< A counter's is its `tasks`.
};

std::string own_entries(const TaskQueue& queue, Index spilled_bytes, Engine& engine) {
  const std::vector<WorkerLog>& logs = queue.logs();
  std::ostringstream text;
  text.imbue(std::locale::classic());
  const auto add = [&](int kind, const std::string& name, const TimeSpent& amount) {
    text << engine.ranks().rank() << ' ' << kind << ' ' << std::quoted(name) << ' ' << amount.tasks
         << ' ' << amount.seconds << ' ' << amount.gpu_tasks << ' ' << amount.predicted_seconds
         << ' ' << amount.bytes << '\n';
  };
  for (std::size_t worker = 0; worker < logs.size(); ++worker) {
    TimeSpent total;
    for (const auto& [name, use] : logs[worker].codelets) {
      add(Entry::codelet, name, use);
      total += use;
    }
    add(Entry::worker, engine.info().workers[worker], total);
    for (const auto& [name, count] : logs[worker].counters) add(Entry::counter, name, {count});
  }
  add(Entry::counter, "bytes_sent", {queue.bytes_sent()});
  add(Entry::counter, "spilled_bytes", {spilled_bytes});
  add(Entry::counter, "peak_memory_bytes", {peak_resident_bytes()});
  return text.str();
}

void add_entry(const Entry& entry, Report& report) {
  RankReport& rank = report.ranks.at(entry.rank);
  if (entry.kind == Entry::counter) {
    const std::map<std::string, Index*> counters{{"decodes", &report.decodes},
                                                 {"dropped_objects", &report.dropped_objects},
                                                 {"bytes_sent", &rank.bytes_sent},
                                                 {"spilled_bytes", &rank.spilled_bytes},
                                                 {"peak_memory_bytes", &rank.peak_memory_bytes}};
    *counters.at(entry.name) += entry.amount.tasks;
  } else {
    auto& times = entry.kind == Entry::worker ? rank.workers : report.operations;
    times[entry.name] += entry.amount;
  }
}

double median_error(const std::vector<WorkerLog>& logs, Ranks& ranks) {
  std::vector<Index> tasks(WorkerLog::most_percent + 1);
  for (const WorkerLog& log : logs) {
    std::transform(tasks.begin(), tasks.end(), log.errors.begin(), tasks.begin(), std::plus<>());
  }
  ranks.sum(tasks);
  std::partial_sum(tasks.begin(), tasks.end(), tasks.begin());
  const auto middle = std::lower_bound(tasks.begin(), tasks.end(), divide_up(tasks.back(), 2));
  return static_cast<double>(middle - tasks.begin()) / 100;
}

}  // namespace

Index peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  Index kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

void gather_report(const TaskQueue& queue, Index spilled_bytes, Engine& engine, Report& report) {
  const std::string own = own_entries(queue, spilled_bytes, engine);
  const std::vector<char> all = engine.ranks().concatenate(std::vector(own.begin(), own.end()));
  std::istringstream text(std::string(all.begin(), all.end()));
  text.imbue(std::locale::classic());
  report.prediction_error = median_error(queue.logs(), engine.ranks());
  report.ranks.resize(engine.ranks().count());
  for (Entry entry; text >> entry.rank >> entry.kind >> std::quoted(entry.name) >>
                    entry.amount.tasks >> entry.amount.seconds >> entry.amount.gpu_tasks >>
                    entry.amount.predicted_seconds >> entry.amount.bytes;) {
    add_entry(entry, report);
  }
}

}  // namespace tilewave::detail
