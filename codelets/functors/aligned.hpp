#pragma once

#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// Scratch memory that begins at a cache line, so that vectors do not straddle two.
template <class T>
T* aligned_array(Scratch& scratch, Index count) {
  constexpr std::size_t cache_line = 64;
  std::byte* bytes = scratch.array<std::byte>(count * Index{sizeof(T)} + Index{cache_line}).data();
  return reinterpret_cast<T*>(bytes + -reinterpret_cast<std::uintptr_t>(bytes) % cache_line);
}

}  // namespace tilewave::detail
