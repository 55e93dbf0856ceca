#pragma once

#include "event.hpp"
#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/core/runtime/task.hpp"

namespace tilewave::detail {

/// While it exists, its thread plans runs as the first rank of a cluster would, and it is told all
/// that this rank does.
class Rehearsal : public Ranks {
 public:
  struct Cluster {
    int ranks;
    Index workers;       ///< Of each rank.
    Index memory_bytes;  ///< Of each rank.
    Link link;
  };
  using Event = script::Action;

  explicit Rehearsal(const Cluster& pretended) : cluster_(pretended) {}

  /// For a sum or a broadcast, it has to leave the result in `bytes`.
  virtual void happen(Event event, Bytes bytes) = 0;

  int count() const final { return cluster_.ranks; }
  bool is_alone() const final { return false; }
  Capacity capacity(const Capacity& /*own*/) const final {
    return {cluster_.workers, cluster_.memory_bytes, cluster_.link};
  }
  void sum(std::span<Index> values) final { happen(Event::sum, std::as_writable_bytes(values)); }
  void broadcast(Bytes bytes, int /*root*/) final { happen(Event::broadcast, bytes); }
  void announce(Bytes bytes) final { happen(Event::announcement, bytes); }
  bool follows_all_tasks() const final { return hears_all; }
  void pause(Pause pause) final {
    happen(pause == Pause::barrier ? Event::barrier : Event::batch_end, {});
  }

  /// If not, it is not told of the tasks that the first rank passes over.
  bool hears_all = true;

 private:
  std::vector<State> exchange(State mine) final {
    happen(Event::agreement, {});
    return {mine};
  }
  /// All ranks are alike.
  std::vector<std::byte> poll_bytes(ConstBytes mine) final {
    std::vector<std::byte> all;
    for (int rank = 0; rank < count(); ++rank) all.insert(all.end(), mine.begin(), mine.end());
    return all;
  }

  Cluster cluster_;
  Engine::WithRanks in_use_{*this};
};

}  // namespace tilewave::detail
