#include "tilewave/core/scratch.hpp"

#include "tilewave/core/sanitizer.hpp"

namespace tilewave {

std::byte* Scratch::take(std::size_t bytes) {
  // An array begins at a cache line, so that its vectors do not straddle two.
  constexpr std::size_t alignment = detail::is_sanitized ? 1 : 64;
  bytes += alignment - 1;
  if (used_ == blocks_.size()) blocks_.emplace_back();
  // The smallest free block that fits, else the largest, so that few blocks grow large.
  const auto rank = [bytes](const std::vector<std::byte>& block) {
    return block.size() >= bytes ? block.size() : SIZE_MAX - block.size();
  };
  const auto first_free = blocks_.begin() + static_cast<std::ptrdiff_t>(used_++);
  std::iter_swap(first_free,
                 std::min_element(first_free, blocks_.end(),
                                  [&](const auto& a, const auto& b) { return rank(a) < rank(b); }));
  if (detail::is_sanitized) *first_free = std::vector<std::byte>(bytes, std::byte{0xa5});
  if (first_free->size() < bytes) {
    *first_free = std::vector<std::byte>();
    first_free->resize(bytes + bytes / 16);
  }
  return first_free->data() + -reinterpret_cast<std::uintptr_t>(first_free->data()) % alignment;
}

}  // namespace tilewave
