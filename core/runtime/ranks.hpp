#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilewave/core/runtime/link.hpp"
#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

struct Task;

/// What a plan may count on in each rank.
struct Capacity {
  Index workers = 1;
  Index memory_bytes = 0;
  std::optional<Link> link;  ///< Without it, the link is measured when it matters.
};

/// The ranks of a run, and the decisions that they exchange. Pixels and objects travel through
/// StarPU instead. All ranks must make the same calls in the same order.
///
/// This class is a cluster of one rank, which never calls MPI. `MpiRanks` is that of `mpirun`.
class Ranks {
 public:
  enum class Pause { batch_end, barrier };

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int count() const { return 1; }
  /// If so, its tasks go to plain StarPU, beside those of other threads.
  virtual bool is_alone() const { return true; }
  /// If not, the runs of other threads may be under way, and so nothing can spill.
  virtual bool has_all_workers() const { return !is_alone(); }
  virtual Capacity capacity(const Capacity& own) const { return own; }

  /// If any rank brings a failure, every rank throws that of the lowest such rank.
  void agree(const std::exception_ptr& failure);
  /// Runs `work` on this rank, then agrees on the outcome.
  void together(const std::function<void()>& work);
  /// Waits until all ranks leave. Those that still call `agree` get an error instead of a hang.
  void leave();
  /// The last resort when the ranks can no longer agree.
  [[noreturn]] void abort(const std::string& reason) const;

  /// These three carry what tasks have found.
  virtual void sum(std::span<Index> /*values*/) {}
  virtual void broadcast(Bytes /*bytes*/, int /*root*/) {}
  /// The values of all ranks, in the order of the ranks.
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& mine) {
    return as_values<T>(concatenate_bytes(std::as_bytes(std::span(mine))));
  }
  template <class Container>
  void broadcast_resized(Container& values, int root) {
    send_resized(values, [&](Bytes bytes) { broadcast(bytes, root); });
  }

  /// Gives all ranks a choice that the first has made by itself.
  virtual void announce(Bytes bytes) { broadcast(bytes, 0); }
  void announce_text(std::string& text) {
    send_resized(text, [&](Bytes bytes) { announce(bytes); });
  }
  /// What each rank says of itself, in the order of the ranks.
  template <class T>
  std::vector<T> poll(const T& mine) {
    return as_values<T>(poll_bytes(std::as_bytes(std::span(&mine, 1))));
  }

  /// Unlike the rest, any thread of another rank may call this at any time. It waits until the
  /// first rank calls `answer_others`, which answers the questions that have come.
  virtual Index ask_first(Index /*question*/) { throw InternalError("there is no rank to ask"); }
  virtual void answer_others(const std::function<Index(int rank, Index question)>& /*answer*/) {}

  /// Sees each task before it is submitted, and returns whether it is to be.
  virtual bool admits(Task& /*task*/) { return true; }
  /// If not, a rank may pass over the tasks that it neither runs nor supplies.
  virtual bool follows_all_tasks() const { return false; }
  /// Comes before a rank waits for its tasks.
  virtual void pause(Pause /*pause*/) {}

 protected:
  enum class State { working, failed, leaving };

  template <class T>
  static std::vector<T> as_values(const std::vector<std::byte>& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  virtual std::vector<State> exchange(State mine) { return {mine}; }
  virtual std::vector<std::byte> concatenate_bytes(ConstBytes mine);
  virtual std::vector<std::byte> poll_bytes(ConstBytes mine) { return concatenate_bytes(mine); }
  virtual void end_all_ranks() const {}

 private:
  template <class Container, class Send>
  static void send_resized(Container& values, const Send& send) {
    std::size_t size = values.size();
    send(std::as_writable_bytes(std::span(&size, 1)));
    values.resize(size);
    send(std::as_writable_bytes(std::span(values)));
  }
};

}  // namespace tilewave::detail
