#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// Starts and ends MPI, and carries the ranks' control decisions. Pixels and objects travel
/// through StarPU instead. All ranks must make the same calls in the same order.
class Ranks {
 public:
  struct Alone {};

  Ranks();
  /// As if there were no others. It never calls MPI.
  explicit Ranks(Alone /*tag*/);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  int rank() const { return rank_; }
  int count() const;
  bool is_alone() const { return !communicators_; }

  /// If any rank brings a failure, every rank throws that of the lowest such rank.
  void agree(const std::exception_ptr& failure);
  /// Runs `work` on this rank, then agrees on the outcome.
  void together(const std::function<void()>& work);
  /// Waits until all ranks leave. Those that still call `agree` get an error instead of a hang.
  void leave();
  /// The last resort when the ranks can no longer agree.
  [[noreturn]] void abort(const std::string& reason) const;

  void sum(std::span<Index> values);
  void broadcast(Bytes bytes, int root);
  /// What each rank of this node brings, in the order of the ranks.
  template <class T>
  std::vector<T> gather_on_node(const T& mine) {
    return as_values<T>(gather_bytes_on_node(std::as_bytes(std::span(&mine, 1))));
  }

  template <class Container>
  void broadcast_resized(Container& values, int root) {
    std::size_t size = values.size();
    broadcast(std::as_writable_bytes(std::span(&size, 1)), root);
    values.resize(size);
    broadcast(std::as_writable_bytes(std::span(values)), root);
  }

  /// The values of all ranks, in the order of the ranks.
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& mine) {
    return as_values<T>(concatenate_bytes(std::as_bytes(std::span(mine))));
  }

 private:
  struct Communicators;
  enum class State { working, failed, leaving };

  template <class T>
  static std::vector<T> as_values(const std::vector<std::byte>& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  std::vector<State> exchange(State mine);
  std::vector<std::byte> gather_bytes_on_node(ConstBytes mine);
  std::vector<std::byte> concatenate_bytes(ConstBytes mine);

  std::unique_ptr<Communicators> communicators_;
  int rank_ = 0;
  int count_ = 1;
  bool started_mpi_ = false;
};

}  // namespace tilewave::detail
