#pragma once

#include <memory>

#include "tilewave/core/runtime/ranks.hpp"

namespace tilewave::detail {

/// Starts and ends MPI, unless the program has.
class MpiRanks final : public Ranks {
 public:
  explicit MpiRanks(double timeout_seconds);
  ~MpiRanks() override;

  int rank() const override { return rank_; }
  int count() const override { return count_; }
  bool is_alone() const override { return false; }
  void sum(std::span<Index> values) override;
  void broadcast(Bytes bytes, int root) override;
  Index ask_first(Index question) override;
  void answer_others(const std::function<Index(int, Index)>& answer) override;

  /// What each rank of this node brings, in the order of the ranks.
  template <class T>
  std::vector<T> gather_on_node(const T& mine) {
    return as_values<T>(gather_bytes_on_node(std::as_bytes(std::span(&mine, 1))));
  }

 private:
  struct Communicators;

  std::vector<State> exchange(State mine) override;
  std::vector<std::byte> concatenate_bytes(ConstBytes mine) override;
  void end_all_ranks() const override;
  std::vector<std::byte> gather_bytes_on_node(ConstBytes mine);

  std::unique_ptr<Communicators> communicators_;
  int rank_ = 0;
  int count_ = 1;
  bool started_mpi_ = false;
};

}  // namespace tilewave::detail
