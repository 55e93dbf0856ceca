#pragma once

#include <boost/interprocess/managed_external_buffer.hpp>
#include <mutex>
#include <span>

namespace tilewave::detail {

/// Hands out parts of some memory, on cache lines. Its best fit fills holes before it touches new
/// pages.
class TileArena {
 public:
  static constexpr std::size_t alignment = 64;

  /// The memory must begin on a cache line.
  explicit TileArena(std::span<std::byte> memory)
      : blocks_(boost::interprocess::create_only, memory.data(), memory.size()) {}

  /// Null if there is no room.
  void* allocate(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    return blocks_.allocate(bytes, std::nothrow);
  }

  void release(void* part) {
    const std::lock_guard lock(mutex_);
    blocks_.deallocate(part);
  }

  bool holds(const void* part) const { return blocks_.belongs_to_segment(part); }

 private:
  /// Aligns every block. `allocate_aligned` needs a larger hole than its block leaves, so no tile
  /// could replace its like.
  using BestFit =
      boost::interprocess::rbtree_best_fit<boost::interprocess::null_mutex_family,
                                           boost::interprocess::offset_ptr<void>, alignment>;

  std::mutex mutex_;
  boost::interprocess::basic_managed_external_buffer<char, BestFit, boost::interprocess::iset_index>
      blocks_;
};

}  // namespace tilewave::detail
