#pragma once

#include <boost/interprocess/managed_external_buffer.hpp>
#include <mutex>
#include <span>
#include <vector>

#include "tilewave/core/pixels/pixel.hpp"

namespace tilewave::detail {

/// Hands out parts of some memory, on cache lines. Its best fit fills holes before it touches new
/// pages. If holes that nothing fits would keep more than `most_resident` bytes in use, their pages
/// go back to the system.
class TileArena {
 public:
  static constexpr std::size_t alignment = 64;

  /// The memory must be private, and begin on a page.
  TileArena(std::span<std::byte> memory, Index most_resident);

  /// Null if there is no room.
  void* allocate(std::size_t bytes);
  void release(void* part);
  bool holds(const void* part) const { return blocks_.belongs_to_segment(part); }

  Index resident_bytes();
  /// Replaces `most_resident`, from the next allocation on.
  void limit_to(Index most_resident);

 private:
  /// Aligns every block. `allocate_aligned` needs a larger hole than its block leaves, so no tile
  /// could replace its like.
  using BestFit =
      boost::interprocess::rbtree_best_fit<boost::interprocess::null_mutex_family,
                                           boost::interprocess::offset_ptr<void>, alignment>;

  /// Its offsets in the memory.
  std::pair<Index, Index> extent_of(const void* part);
  void give_back_idle_pages();

  std::span<std::byte> memory_;
  Index most_resident_;
  Index page_bytes_;
  std::mutex mutex_;
  boost::interprocess::basic_managed_external_buffer<char, BestFit, boost::interprocess::iset_index>
      blocks_;
  Index used_bytes_ = 0;
  std::vector<Word> idle_;  ///< A bit for each page that has been used, and now lies in a hole.
  Index idle_pages_ = 0;
};

}  // namespace tilewave::detail
