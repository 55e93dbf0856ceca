#pragma once

#include <boost/interprocess/managed_external_buffer.hpp>
#include <cstdint>
#include <mutex>
#include <span>

namespace tilewave::detail {

/// Hands out parts of some memory, on cache lines. Its best fit fills holes before it touches new
/// pages.
class TileRegion {
 public:
  static constexpr std::size_t alignment = 64;

  explicit TileRegion(std::span<std::byte> memory)
      : blocks_(boost::interprocess::create_only, memory.data(), memory.size()) {}

  /// Null if there is no room.
  void* allocate(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    // Boost's aligned blocks are smaller than the holes they need, so no tile could replace its
    // like.
    auto* block = static_cast<std::uint8_t*>(blocks_.allocate(bytes + alignment, std::nothrow));
    if (block == nullptr) return nullptr;
    const std::size_t padding = alignment - reinterpret_cast<std::uintptr_t>(block) % alignment;
    block[padding - 1] = static_cast<std::uint8_t>(padding);
    return block + padding;
  }

  void release(void* part) {
    const std::lock_guard lock(mutex_);
    auto* bytes = static_cast<std::uint8_t*>(part);
    const std::size_t padding = bytes[-1];
    blocks_.deallocate(bytes - padding);
  }

  bool holds(const void* part) const { return blocks_.belongs_to_segment(part); }

 private:
  std::mutex mutex_;
  boost::interprocess::managed_external_buffer blocks_;
};

}  // namespace tilewave::detail
