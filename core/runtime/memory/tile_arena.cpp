#include "tilewave/core/runtime/memory/tile_arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

/// The allocator keeps its notes this near to the ends of a block, within it or beyond.
constexpr Index margin = 4 * TileArena::alignment;

}  // namespace

TileArena::TileArena(std::span<std::byte> memory, Index most_resident)
    : memory_(memory),
      most_resident_(most_resident),
      page_bytes_(sysconf(_SC_PAGESIZE)),
      blocks_(boost::interprocess::create_only, memory.data(), memory.size()),
      idle_(std::ssize(memory) / page_bytes_ / word_bits + 2) {}

std::pair<Index, Index> TileArena::extent_of(const void* part) {
  const Index begin = static_cast<const std::byte*>(part) - memory_.data();
  return {begin, begin + static_cast<Index>(blocks_.get_segment_manager()->size(part))};
}

void* TileArena::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  void* part = blocks_.allocate(bytes, std::nothrow);
  if (part == nullptr) return nullptr;
  const auto [begin, end] = extent_of(part);
  used_bytes_ += end - begin;
  const Index first = std::max<Index>(0, begin - margin) / page_bytes_;
  const Index beyond = divide_up(end + margin, page_bytes_);
  idle_pages_ -= bits::count(idle_.data(), first, beyond);
  bits::assign(idle_.data(), first, beyond, false);
  if (idle_pages_ * page_bytes_ > std::max(most_resident_ - used_bytes_, most_resident_ / 16))
    give_back_idle_pages();
  return part;
}

void TileArena::release(void* part) {
  const std::lock_guard lock(mutex_);
  const auto [begin, end] = extent_of(part);
  used_bytes_ -= end - begin;
  const Index first = divide_up(begin + margin, page_bytes_);
  const Index beyond = std::max(first, (end - margin) / page_bytes_);
  idle_pages_ += beyond - first;
  bits::assign(idle_.data(), first, beyond, true);
  blocks_.deallocate(part);
}

Index TileArena::resident_bytes() {
  const std::lock_guard lock(mutex_);
  return used_bytes_ + idle_pages_ * page_bytes_;
}

void TileArena::limit_to(Index most_resident) {
  const std::lock_guard lock(mutex_);
  most_resident_ = most_resident;
}

void TileArena::give_back_idle_pages() {
  for (Index first = 0; idle_pages_ > 0;) {
    while (!bits::test(idle_.data(), first)) ++first;
    Index beyond = first;
    while (bits::test(idle_.data(), beyond)) ++beyond;
    madvise(&memory_[first * page_bytes_], (beyond - first) * page_bytes_, MADV_DONTNEED);
    bits::assign(idle_.data(), first, beyond, false);
    idle_pages_ -= beyond - first;
    first = beyond;
  }
}

}  // namespace tilewave::detail
