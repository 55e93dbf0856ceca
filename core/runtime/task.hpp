#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tilewave/core/processor.hpp"
#include "tilewave/core/runtime/memory/datum.hpp"
#include "tilewave/core/runtime/time_estimate.hpp"
#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// A task's place for a datum that it reads, or for one that it writes.
enum class Input : int { none = -1 };
enum class Output : int {};

/// What a running task sees. Data of a fixed size lie in its processor's memory. Those of a
/// variable size always lie in main memory, since only the CPU can size, join and write them.
class TaskContext {
 public:
  /// `Input::none` has no bytes.
  virtual ConstBytes bytes(Input input) const = 0;
  virtual Bytes bytes(Output output) const = 0;
  /// Gives a variable-size output its size, of at least one byte.
  virtual Bytes resize(Output output, Index size) = 0;
  virtual const Processor& processor() const = 0;
  Scratch& scratch() const { return processor().scratch; }
  /// Adds to one of the report's counters.
  virtual void count(const std::string& counter, Index amount) = 0;

  template <class... Arrays>
  void store(Output output, const Arrays&... arrays) {
    write_sections(resize(output, sections_size(arrays...)), arrays...);
  }

 protected:
  ~TaskContext() = default;
};

/// Every rank describes every task; the one named here runs it.
struct Task {
  enum class Access { read, write, update };
  struct Operand {
    DatumPtr datum;
    Access access;
  };

  /// For the trace.
  struct Place {
    Point corner;  ///< The first pixel of its tile.
    Size image;
  };

  Task(std::string codelet_name, int running_rank)
      : codelet(std::move(codelet_name)), rank(running_rank) {
    operands.reserve(4);
  }

  /// Takes a null datum as `Input::none`.
  Input read(const DatumPtr& datum) {
    if (!datum) return Input::none;
    for (int place = 0; place < std::ssize(operands); ++place) {
      if (operands[place].datum == datum) return Input{place};
    }
    return Input{add(datum, Access::read)};
  }
  Output write(const DatumPtr& datum) { return Output{add(datum, Access::write)}; }
  Output update(const DatumPtr& datum) { return Output{add(datum, Access::update)}; }

  std::string codelet;
  int rank;
  TimeEstimate estimate;
  /// Tells apart tasks of one codelet that need models of their own.
  std::string variant;
  std::optional<Place> where;
  std::vector<Operand> operands;
  /// May throw. It may also leave results in its rank's memory, to be read after a barrier.
  std::function<void(TaskContext&)> body;
  /// Whether the body can also work with a GPU as its processor.
  bool has_cuda = false;

 private:
  int add(const DatumPtr& datum, Access access) {
    operands.push_back({datum, access});
    return static_cast<int>(operands.size()) - 1;
  }
};

}  // namespace tilewave::detail
