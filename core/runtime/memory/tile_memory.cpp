#include "tilewave/core/runtime/memory/tile_memory.hpp"

#include <malloc.h>
#include <starpu.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <optional>

#include "tilewave/core/runtime/memory/tile_arena.hpp"
#include "tilewave/core/sanitizer.hpp"

namespace tilewave::detail {
namespace {

std::optional<TileArena> arena;

int allocate(unsigned /*node*/, void** memory, std::size_t bytes, int /*flags*/) {
  *memory = arena->allocate(bytes);
  if (*memory == nullptr) *memory = std::malloc(bytes);
  return *memory != nullptr ? 0 : -ENOMEM;
}

int release(unsigned /*node*/, void* memory, std::size_t /*bytes*/, int /*flags*/) {
  if (arena->holds(memory)) {
    arena->release(memory);
  } else {
    std::free(memory);
  }
  return 0;
}

}  // namespace

Index room_for_tiles(Index budget) {
  const Index beyond = std::max<Index>(0, budget - (128 << 20));
  return budget - std::min({beyond * 7 / 8, (72 << 20) + beyond / 2, (464 << 20) + beyond / 16});
}

Index budget_for_tiles(Index room) {
  Index budget = round_up(room, 1 << 20);
  while (room_for_tiles(budget) < room) budget += round_up(room - room_for_tiles(budget), 1 << 20);
  return budget;
}

void allocate_tiles_from_arena(Index budget) {
  if (arena || is_sanitized) return;
  const auto bytes = static_cast<std::size_t>(round_up(2 * budget, 2 << 20));
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return keep_malloc_within_budget();
  madvise(pages, bytes, MADV_HUGEPAGE);  // Page faults would take a tenth of a run.

  arena.emplace(std::span(static_cast<std::byte*>(pages), bytes),
                with_gaps(room_for_tiles(budget)));
  starpu_malloc_set_hooks(allocate, release);
  // Else StarPU keeps all the room that tiles have had on the disk, until it ends.
  starpu_interface_vector_ops.dontcache = 1;
}

void fit_arena_to(Index room) {
  if (arena) arena->limit_to(with_gaps(room));
}

Index bytes_beside_tiles() {
  if (!arena) return 0;
  Index mapped_pages = 0;
  Index resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE) - arena->resident_bytes();
}

void keep_malloc_within_budget() { mallopt(M_MMAP_THRESHOLD, 128 * 1024); }

void keep_freed_memory(Index bytes_of_a_thread) {
  // No higher than glibc raises them by itself.
  const auto kept = static_cast<int>(std::min<Index>(bytes_of_a_thread, 64 << 20));
  mallopt(M_TRIM_THRESHOLD, kept);
  mallopt(M_MMAP_THRESHOLD, kept / 2);
}

}  // namespace tilewave::detail
