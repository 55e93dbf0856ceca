// Usage: tilewave_record WORK IMAGE DIRECTORY. Does the work, and leaves its tape in the directory.

#include <ctime>
#include <fstream>
#include <iostream>

#include "tape.hpp"

namespace tilewave::detail {
namespace {

/// Unlike a clock's, these leave out the time in which the kernel spills on this core.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

class Recorder final : public Rehearsal {
 public:
  using Rehearsal::Rehearsal;

  bool admits(Task& task) override {
    std::vector<Output> outputs;
    for (int place = 0; place < std::ssize(task.operands); ++place) {
      if (is_sized_by_its_task(task.operands[place])) outputs.push_back(Output{place});
    }
    Tape::Measured& measured =
        tape.tasks[Tape::name_of(task)].emplace_back(Tape::Measured{turns_++});
    task.body = [body = std::move(task.body), outputs, &measured](TaskContext& context) {
      const double start = thread_seconds();
      body(context);
      measured.seconds = thread_seconds() - start;
      for (const Output output : outputs) {
        measured.written.push_back(std::ssize(context.bytes(output)));
      }
    };
    return true;
  }

  void happen(Event event, Bytes bytes) override {
    if (!has_result(event)) return;
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
    auto& results = tape.results.get_binary();
    results.insert(results.end(), first, first + bytes.size());
  }

  Tape tape;

 private:
  Index turns_ = 0;
};

}  // namespace
}  // namespace tilewave::detail

int main(int argc, char** argv) try {
  using namespace tilewave::detail;
  if (argc != 4) throw tilewave::UsageError("usage: tilewave_record WORK IMAGE DIRECTORY");
  tilewave::Runtime runtime({.scratch = argv[3]});
  Recorder recorder({1, std::ssize(runtime.info().workers), node_memory});
  run_studied(runtime, argv[1], argv[2], argv[3]);
  std::ofstream file(std::filesystem::path(argv[3]) / "tape");
  file.exceptions(std::ios::failbit | std::ios::badbit);
  nlohmann::json::to_msgpack(recorder.tape, file);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
