#pragma once

#include "tilewave/core/runtime/link.hpp"
#include "tilewave/core/runtime/rehearsal_event.hpp"
#include "tilewave/core/runtime/task.hpp"

namespace tilewave::detail {

/// Makes a lone process plan its runs as the ranks of a cluster would, and is told all that they
/// would do. The simulated cluster study in `tools/bench/cluster` rests on it.
class Rehearsal {
 public:
  struct Cluster {
    int ranks;
    Index workers;       ///< Of each rank.
    Index memory_bytes;  ///< Of each rank.
    Link link;
  };
  using Event = RehearsalEvent;

  /// Null in any real run.
  static inline Rehearsal* current = nullptr;

  explicit Rehearsal(const Cluster& pretended) : cluster(pretended) { current = this; }
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  virtual ~Rehearsal() { current = nullptr; }

  /// Returns whether the task is to run, which it can only in a cluster of one rank.
  virtual bool submit(Task& task) = 0;
  /// For a sum or a broadcast, it has to leave the result in `bytes`.
  virtual void happen(Event event, Bytes bytes) = 0;

  const Cluster cluster;
  /// If not, it is not told of the tasks that the first rank passes over.
  bool hears_all = true;
};

/// Returns whether there is a rehearsal to tell.
inline bool rehearse(Rehearsal::Event event, Bytes bytes = {}) {
  if (Rehearsal::current != nullptr) Rehearsal::current->happen(event, bytes);
  return Rehearsal::current != nullptr;
}

}  // namespace tilewave::detail
