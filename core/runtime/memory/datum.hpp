#pragma once

#include <memory>

#include "tilewave/core/geometry/geometry.hpp"

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's handle.

namespace tilewave::detail {

/// A block of bytes under StarPU's care. Every rank has this record of it, but only those that
/// write or read it register a handle. It is freed once its record is gone and its tasks have run.
class Datum {
 public:
  /// The task that writes it decides.
  static constexpr Index variable_size = -1;
  /// For one that StarPU-MPI need not know of.
  static constexpr Index no_tag = -1;

  Datum(int owner, Index tag, Index size) : owner_(owner), tag_(tag), size_(size) {}
  Datum(const Datum&) = delete;
  Datum& operator=(const Datum&) = delete;
  ~Datum();

  /// The one rank that writes it.
  int owner() const { return owner_; }
  Index tag() const { return tag_; }
  Index size() const { return size_; }
  bool has_variable_size() const { return size_ == variable_size; }
  _starpu_data_state* handle();

  /// StarPU-MPI caches what it sends, so a datum that has crossed ranks must never change.
  /// Returns whether that rank has not had it before.
  bool mark_sent(int to) {
    if (std::find(sent_to_.begin(), sent_to_.end(), to) != sent_to_.end()) return false;
    sent_to_.push_back(to);
    return true;
  }
  bool was_sent() const { return !sent_to_.empty(); }

 private:
  int owner_;
  Index tag_;
  Index size_;
  std::vector<int> sent_to_;
  _starpu_data_state* handle_ = nullptr;
};

using DatumPtr = std::shared_ptr<Datum>;

/// Makes data that differ in a number, usually their tile, and derives their MPI tags from it.
class DatumSeries {
 public:
  DatumSeries() = default;
  explicit DatumSeries(Index first_tag) : first_tag_(first_tag) {}

  /// Each `number` can be used once.
  DatumPtr make(Index number, int owner, Index size = Datum::variable_size) const {
    return std::make_shared<Datum>(
        owner, first_tag_ == Datum::no_tag ? Datum::no_tag : first_tag_ + number, size);
  }

 private:
  Index first_tag_ = 0;
};

}  // namespace tilewave::detail
