#include "tilewave/graph/execution/trace.hpp"

#include <nlohmann/json.hpp>

namespace tilewave::detail {
namespace {

using Json = nlohmann::ordered_json;

std::string line_of(const Json& event) {
  return event.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Rounded down to whole nanoseconds, so that rounding makes no two events overlap.
double microseconds(double seconds) { return std::floor(seconds * 1e9) / 1000; }

std::string events_of(int rank, const std::vector<std::string>& workers,
                      const std::vector<WorkerLog>& logs) {
  std::string text = line_of({{"ph", "M"},
                              {"name", "process_name"},
                              {"pid", rank},
                              {"args", {{"name", "rank " + std::to_string(rank)}}}});
  for (std::size_t worker = 0; worker < logs.size(); ++worker) {
    // Viewers treat thread 0 as special, and some want thread numbers that no other process has.
    const Index thread = 1000 * Index{rank} + static_cast<Index>(worker) + 1;
    text += ",\n" + line_of({{"ph", "M"},
                             {"name", "thread_name"},
                             {"pid", rank},
                             {"tid", thread},
                             {"args", {{"name", workers[worker]}}}});
    for (const WorkerLog::Event& task : logs[worker].events) {
      Json event{
          {"ph", "X"},     {"name", task.codelet},           {"pid", rank},
          {"tid", thread}, {"ts", microseconds(task.start)}, {"dur", microseconds(task.seconds)}};
      if (task.where) {
        const auto& [corner, image] = *task.where;
        event["args"] = {
            {"x", corner.x}, {"y", corner.y}, {"z", corner.z}, {"image", to_string(image)}};
      }
      text += ",\n" + line_of(event);
    }
  }
  return text;
}

}  // namespace

void write_trace(const OutputFile& file, const std::vector<std::string>& workers, RunContext& run) {
  const int rank = run.ranks().rank();
  const std::string text = (rank == 0 ? "{\"traceEvents\": [\n" : ",\n") +
                           events_of(rank, workers, run.queue.logs()) +
                           (rank + 1 == run.ranks().count() ? "\n]}\n" : "");
  // One rank's events at a time, since the first rank may be the only one that can write.
  Index offset = 0;
  for (int sender = 0; sender < run.ranks().count(); ++sender) {
    std::string part = rank == sender ? text : "";
    run.ranks().broadcast_resized(part, sender);
    run.on_first_rank([&] { file.write(offset, part); });
    offset += std::ssize(part);
  }
}

}  // namespace tilewave::detail
