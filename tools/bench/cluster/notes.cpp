#include "notes.hpp"

#include <unordered_map>

namespace tilewave::detail {
namespace {

using Tasks = std::span<Note*>;

double measured_over_expected(Tasks tasks) {
  double measured = 0;
  double expected = 0;
  for (const Note* task : tasks) {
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
  const std::size_t batches = std::max<std::size_t>(1, kind.size() / batch_size);
  for (std::size_t left = batches; left > 0; --left) {
    const Tasks batch = kind.first(kind.size() / left);
    const double slowness = measured_over_expected(batch);
    for (Note* task : batch) task->line.seconds /= slowness;
    kind = kind.subspan(batch.size());
  }
}

Tape::Measured take_measurement(Tape& tape, const std::string& name, const std::string& model,
                                const TimeEstimate& estimate) {
  std::deque<Tape::Measured>& alike = tape.tasks[name];
  if (alike.empty()) {
    // One rank loads the weights once, and needs no copies of images that lie in its memory.
    if (model == "load resource" || model == "collect" || model.starts_with("read, "))
      return {.seconds = estimate.microseconds(0) / 1e6};
    throw Error("the tape lacks the task " + name);
  }
  Tape::Measured first = std::move(alike.front());
  alike.pop_front();
  return first;
}

}  // namespace

void add_measurements(Notes& notes, Tape& tape, Index table_bytes) {
  std::unordered_map<Index, Index> sizes;
  double all_rows = 0;
  for (auto& [line, name, model, estimate, operands, turn] : notes) {
    if (line.action != script::Action::task) continue;
    const Tape::Measured measured = take_measurement(tape, name, model, estimate);
    line.seconds = measured.seconds;
    turn = measured.turn;
    std::size_t output = 0;
    Index read = 0;
    for (script::Operand& operand : operands) {
      if (operand.bytes != Datum::variable_size) continue;
      if (operand.is_written) sizes[operand.tag] = measured.written.at(output++);
      operand.bytes = sizes.at(operand.tag);
      if (!operand.is_written) read += operand.bytes;
    }
    line.expected_seconds = estimate.microseconds(static_cast<double>(read)) / 1e6;
    if (model == "write: rows") line.bytes = read;
    all_rows += static_cast<double>(line.bytes);
  }
  for (Note& note : notes) {
    if (note.line.action != script::Action::task || note.line.bytes == 0) continue;
    note.line.bytes = std::llround(static_cast<double>(note.line.bytes) / all_rows *
                                   static_cast<double>(table_bytes));
  }
}

void calibrate(Notes& notes) {
  std::map<std::pair<std::string, Index>, std::vector<Note*>> kinds;
  for (Note& note : notes) {
    if (note.line.action != script::Action::task) continue;
    kinds[{note.model, TimeEstimate::class_of(1e6 * note.line.expected_seconds)}].push_back(&note);
  }
  for (auto& [kind, tasks] : kinds) {
    const double scale = measured_over_expected(tasks);
    for (Note* task : tasks) task->line.expected_seconds *= scale;
    level_drift(tasks);
  }
}

}  // namespace tilewave::detail
