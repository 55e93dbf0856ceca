// Usage: tilewave_rehearse SLIDE DIRECTORY RANKS WORKERS. Plans the run on the directory's tape for
// a cluster, and writes each rank's script there.

#include <chrono>
#include <fstream>
#include <iostream>
#include <set>
#include <unordered_map>

#include "script.hpp"
#include "tape.hpp"

namespace tilewave::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Notes the tasks, and times the planning between them. It does little, so as to add little.
class Planner final : public Rehearsal {
 public:
  struct Note {
    script::Line line;
    std::string name;
    std::string model;
    std::vector<script::Operand> operands;
    Index turn = 0;  ///< In the real run.
  };

  Planner(const Cluster& pretended, Tape& tape) : Rehearsal(pretended), tape_(tape) {}

  bool submit(Task& task) override {
    Note& note = begin_note();
    note.line.rank = task.rank;
    note.line.has_cuda = task.has_cuda;
    note.line.expected_seconds = 5e-6 + 1e-9 * task.nanoseconds;
    note.name = Tape::name_of(task);
    note.model = task.codelet + task.variant;
    for (const auto& [datum, access] : task.operands) {
      note.operands.push_back({datum->tag(), datum->size(), datum->owner(),
                               access != Task::Access::write, access != Task::Access::read});
    }
    resumed_ = Clock::now();
    return false;
  }

  void happen(Event event, Bytes bytes) override {
    script::Line& line = begin_note().line;
    line.action = static_cast<script::Action>(event);
    line.bytes = std::ssize(bytes);
    if (has_result(event)) {
      const auto& result = tape_.results.at(next_result_++).get_binary();
      ensure(result.size() == bytes.size(), "the tape is of another run");
      std::copy(result.begin(), result.end(), reinterpret_cast<std::uint8_t*>(bytes.data()));
    }
    resumed_ = Clock::now();
  }

  std::deque<Note> notes;

 private:
  Note& begin_note() {
    const std::chrono::duration<double> planning = Clock::now() - resumed_;
    return notes.emplace_back(Note{{.planning_seconds = planning.count()}});
  }

  Tape& tape_;
  std::size_t next_result_ = 0;
  Clock::time_point resumed_ = Clock::now();
};

using Notes = std::deque<Planner::Note>;

/// The planning of each stretch up to a line that is no task.
std::vector<double> planning_by_stretch(const Notes& notes) {
  std::vector<double> seconds{0};
  for (const Planner::Note& note : notes) {
    seconds.back() += note.line.planning_seconds;
    if (note.line.action != script::Action::task) seconds.push_back(0);
  }
  return seconds;
}

/// Notes all tasks, but with the planning times of a rank that passes over those that it can.
Notes plan(Runtime& runtime, const Rehearsal::Cluster& cluster, Tape& tape,
           const std::filesystem::path& slide, const std::filesystem::path& directory) {
  const auto rehearse = [&](bool hears_all) {
    Planner planner(cluster, tape);
    planner.hears_all = hears_all;
    run_studied(runtime, slide, directory);
    return std::move(planner.notes);
  };
  const std::vector<double> real = planning_by_stretch(rehearse(false));
  Notes notes = rehearse(true);
  const std::vector<double> taken = planning_by_stretch(notes);
  std::size_t stretch = 0;
  for (Planner::Note& note : notes) {
    note.line.planning_seconds *= real.at(stretch) / taken[stretch];
    if (note.line.action != script::Action::task) ++stretch;
  }
  return notes;
}

/// The table's bytes are shared among the tasks that write it, by the size of their inputs.
void add_measurements(Notes& notes, Tape& tape, Index table_bytes) {
  std::unordered_map<Index, Index> sizes;
  double all_rows = 0;
  for (auto& [line, name, model, operands, turn] : notes) {
    if (line.action != script::Action::task) continue;
    std::deque<Tape::Measured>& alike = tape.tasks[name];
    ensure(!alike.empty(), "the tape lacks a task");
    line.seconds = alike.front().seconds;
    turn = alike.front().turn;
    std::size_t output = 0;
    for (script::Operand& operand : operands) {
      if (operand.bytes != Datum::variable_size) continue;
      if (operand.is_written) sizes[operand.tag] = alike.front().written.at(output++);
      operand.bytes = sizes.at(operand.tag);
      if (model == "write: rows") line.bytes += operand.bytes;
    }
    all_rows += static_cast<double>(line.bytes);
    alike.pop_front();
  }
  for (Planner::Note& note : notes) {
    if (note.line.action != script::Action::task) continue;
    note.line.bytes = std::llround(static_cast<double>(note.line.bytes) / all_rows *
                                   static_cast<double>(table_bytes));
  }
}

using Tasks = std::span<Planner::Note*>;

double measured_over_expected(Tasks tasks) {
  double measured = 0;
  double expected = 0;
  for (const Planner::Note* task : tasks) {
    measured += task->line.seconds;
    expected += task->line.expected_seconds;
  }
  return measured / expected;
}

/// A machine's speed drifts during the real run, which sweeps the slide part by part. That would
/// pass for uneven ranks. The slide is alike all over, so each batch of successive tasks is scaled
/// to the mean of their kind; differences within a batch stay.
void level_drift(Tasks kind) {
  constexpr std::size_t batch_size = 128;
  std::sort(kind.begin(), kind.end(),
            [](const auto* a, const auto* b) { return a->turn < b->turn; });
  for (; kind.size() >= batch_size; kind = kind.subspan(batch_size)) {
    const double slowness = measured_over_expected(kind.first(batch_size));
    for (Planner::Note* task : kind.first(batch_size)) task->line.seconds /= slowness;
  }
}

/// Turns the seeds into what calibrated models would expect, which tell kinds of task apart as
/// here.
void calibrate(Notes& notes) {
  std::map<std::pair<std::string, Index>, std::vector<Planner::Note*>> kinds;
  for (Planner::Note& note : notes) {
    if (note.line.action != script::Action::task) continue;
    kinds[{note.model, std::lround(std::log2(1e6 * note.line.expected_seconds))}].push_back(&note);
  }
  for (auto& [kind, tasks] : kinds) {
    const double scale = measured_over_expected(tasks);
    for (Planner::Note* task : tasks) task->line.expected_seconds *= scale;
    level_drift(tasks);
  }
}

/// A rank's script has the tasks that it runs or supplies, as in `TaskQueue`.
void write_script(const Notes& notes, int rank, std::ostream& file) {
  double planning_seconds = 0;
  for (const Planner::Note& note : notes) {
    planning_seconds += note.line.planning_seconds;
    std::vector<script::Operand> operands;
    std::copy_if(
        note.operands.begin(), note.operands.end(), std::back_inserter(operands),
        [&](const auto& operand) { return note.line.rank == rank || operand.owner == rank; });
    if (note.line.action == script::Action::task && operands.empty()) continue;
    script::Line line = note.line;
    line.planning_seconds = std::exchange(planning_seconds, 0);
    line.operands = static_cast<int>(operands.size());
    file.write(reinterpret_cast<const char*>(&line), sizeof line);
    file.write(reinterpret_cast<const char*>(operands.data()),
               line.operands * std::streamsize{sizeof(script::Operand)});
  }
}

}  // namespace
}  // namespace tilewave::detail

int main(int argc, char** argv) try {
  using namespace tilewave::detail;
  if (argc != 5) {
    throw tilewave::UsageError("usage: tilewave_rehearse SLIDE DIRECTORY RANKS WORKERS");
  }
  const std::filesystem::path directory = argv[2];
  Tape tape = nlohmann::json::from_msgpack(std::ifstream(directory / "tape"));

  tilewave::Runtime runtime;
  const Rehearsal::Cluster cluster{std::stoi(argv[3]), std::stoi(argv[4]), node_memory};
  Notes notes = plan(runtime, cluster, tape, argv[1], directory / "rehearsal");

  add_measurements(
      notes, tape,
      static_cast<tilewave::Index>(std::filesystem::file_size(directory / "nuclei.csv")));
  calibrate(notes);
  for (int rank = 0; rank < cluster.ranks; ++rank) {
    std::ofstream file(directory / fmt::format("script-{}-{}", cluster.ranks, rank));
    file.exceptions(std::ios::failbit | std::ios::badbit);
    write_script(notes, rank, file);
  }
  double planning_seconds = 0;
  double task_seconds = 0;
  for (const Planner::Note& note : notes) {
    planning_seconds += note.line.planning_seconds;
    task_seconds += note.line.seconds;
  }
  std::cout << nlohmann::json{{"task_seconds", task_seconds},
                              {"planning_seconds", planning_seconds}}
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
