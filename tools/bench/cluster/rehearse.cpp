// Usage: tilewave_rehearse WORK IMAGE TAPE SCRIPTS RANKS WORKERS LATENCY BYTES_PER_SECOND. Plans
// the run in the directory TAPE for a cluster, and writes each rank's script to the directory
// SCRIPTS.

#include <chrono>
#include <fstream>
#include <iostream>

#include "notes.hpp"

namespace tilewave::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Times the planning between events. If it hears all, it also notes the tasks, which slows it.
class Planner final : public Rehearsal {
 public:
  Planner(const Cluster& pretended, const Tape& tape)
      : Rehearsal(pretended), results_(std::as_bytes(std::span(tape.results.get_binary()))) {}

  bool admits(Task& task) override {
    if (!hears_all) return false;
    Note& note = begin_note();
    note.line.rank = task.rank;
    note.line.has_cuda = task.has_cuda;
    note.estimate = task.estimate;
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
    line.action = event;
    line.bytes = std::ssize(bytes);
    if (has_result(event)) {
      ensure(bytes.size() <= results_.size(), "the tape is of another run");
      std::copy_n(results_.begin(), bytes.size(), bytes.begin());
      results_ = results_.subspan(bytes.size());
    }
    resumed_ = Clock::now();
  }

  bool is_at_end() const { return results_.empty(); }

  Notes notes;

 private:
  Note& begin_note() {
    const std::chrono::duration<double> planning = Clock::now() - resumed_;
    return notes.emplace_back(Note{{.planning_seconds = planning.count()}});
  }

  ConstBytes results_;  ///< Those that are yet to come.
  Clock::time_point resumed_ = Clock::now();
};

/// The planning of each stretch up to a line that is no task.
std::vector<double> planning_by_stretch(const Notes& notes) {
  std::vector<double> seconds{0};
  for (const Note& note : notes) {
    seconds.back() += note.line.planning_seconds;
    if (note.line.action != script::Action::task) seconds.push_back(0);
  }
  return seconds;
}

/// Notes all tasks, but with the planning times of a rank that passes over those that it can.
Notes plan(const Rehearsal::Cluster& cluster, Tape& tape, const std::function<void()>& work) {
  const auto rehearse = [&](bool hears_all) {
    Planner planner(cluster, tape);
    planner.hears_all = hears_all;
    work();
    ensure(planner.is_at_end(), "the tape is of another run");
    return std::move(planner.notes);
  };
  Notes notes = rehearse(true);
  const std::vector<double> real = planning_by_stretch(rehearse(false));
  const std::vector<double> taken = planning_by_stretch(notes);
  std::size_t stretch = 0;
  for (Note& note : notes) {
    note.line.planning_seconds *= real.at(stretch) / taken[stretch];
    if (note.line.action != script::Action::task) ++stretch;
  }
  return notes;
}

/// A rank's script has the tasks that it runs or supplies, as in `TaskQueue`.
void write_script(const Notes& notes, int rank, std::ostream& file) {
  double planning_seconds = 0;
  for (const Note& note : notes) {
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
  if (argc != 9) {
    throw tilewave::UsageError(
        "usage: tilewave_rehearse WORK IMAGE TAPE SCRIPTS RANKS WORKERS LATENCY BYTES_PER_SECOND");
  }
  const std::string work = argv[1];
  const std::filesystem::path directory = argv[3];
  const std::filesystem::path scripts = argv[4];
  Tape tape = nlohmann::json::from_msgpack(std::ifstream(directory / "tape"));

  setenv("TILEWAVE_SHARED_WRITES", "1", 0);  // The cluster has a parallel file system.
  tilewave::Runtime runtime;
  const Rehearsal::Cluster cluster{std::stoi(argv[5]),
                                   std::stoi(argv[6]),
                                   node_memory,
                                   {std::stod(argv[7]), 1 / std::stod(argv[8])}};
  Notes notes =
      plan(cluster, tape, [&] { run_studied(runtime, work, argv[2], scripts / "rehearsal"); });
  nlohmann::json figures;
  tilewave::Index table_bytes = 0;
  if (work == "nuclei") {
    table_bytes =
        static_cast<tilewave::Index>(std::filesystem::file_size(directory / "nuclei.csv"));
  } else {
    Planner planner(cluster, tape);
    figures["auto"] = to_string(
        run_diffusion(runtime, argv[2], tilewave::Decomposition::automatic).decomposition.value());
  }

  add_measurements(notes, tape, table_bytes);
  calibrate(notes);
  for (int rank = 0; rank < cluster.ranks; ++rank) {
    std::ofstream file(scripts / fmt::format("script-{}", rank));
    file.exceptions(std::ios::failbit | std::ios::badbit);
    write_script(notes, rank, file);
  }
  double planning_seconds = 0;
  double task_seconds = 0;
  for (const Note& note : notes) {
    planning_seconds += note.line.planning_seconds;
    task_seconds += note.line.seconds;
  }
  figures.update({{"task_seconds", task_seconds}, {"planning_seconds", planning_seconds}});
  std::cout << figures << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
