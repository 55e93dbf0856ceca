#include "emulator/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "emulator/support.hpp"

namespace emulator {
namespace {

struct Allocation {
  std::byte* pages;
  std::size_t bytes;  ///< Of the pages, without the guard.
  int device;
  int users = 0;
};

const std::size_t page = sysconf(_SC_PAGESIZE);
std::mutex mutex;
std::map<std::uintptr_t, Allocation> allocations;  // By their ends.
std::map<std::uintptr_t, std::size_t> pinned;
std::map<int, std::size_t> used;

std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}
std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// The end counts too, as the address of an empty array.
auto find(std::uintptr_t address) {
  const auto found = allocations.lower_bound(address);
  return found != allocations.end() && address >= number_of(found->second.pages)
             ? found
             : allocations.end();
}

void protect(const Allocation& allocation, int access) {
  if (mprotect(allocation.pages, allocation.bytes, access) != 0) fault("mprotect failed");
}

bool is_host_address(std::uintptr_t word) {
  unsigned char resident = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be no address at all.
  return word >> 40 != 0 && mincore(reinterpret_cast<void*>(word / page * page), 1, &resident) == 0;
}

}  // namespace

std::size_t total_memory() {
  return static_cast<std::size_t>(setting("TILEWAVE_EMULATED_MEBIBYTES", 2048)) << 20;
}

std::size_t used_memory(int device) {
  const std::lock_guard lock(mutex);
  return used[device];
}

void* allocate(int device, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  const std::size_t size = round_up(bytes, page);
  if (used[device] + size > total_memory()) return nullptr;
  void* pages = mmap(nullptr, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  used[device] += size;
  const Allocation allocation{static_cast<std::byte*>(pages), size, device};
  allocations[number_of(pages) + size] = allocation;
  protect(allocation, PROT_READ | PROT_WRITE);
  std::memset(pages, 0xa5, std::min<std::size_t>(size, 256 << 10));  // More would slow each Access.
  protect(allocation, PROT_NONE);
  return allocation.pages + size - round_up(bytes, 16);
}

void release(void* memory) {
  const std::lock_guard lock(mutex);
  const auto found = find(number_of(memory));
  if (found == allocations.end() || found->second.users > 0) fault("a wrong address is freed");
  used[found->second.device] -= found->second.bytes;
  munmap(found->second.pages, found->second.bytes + page);
  allocations.erase(found);
}

std::optional<int> device_of(const void* address) {
  const std::lock_guard lock(mutex);
  const auto found = find(number_of(address));
  return found != allocations.end() ? std::optional(found->second.device) : std::nullopt;
}

void pin(void* memory, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  pinned[number_of(memory)] = bytes;
}

void unpin(void* memory) {
  const std::lock_guard lock(mutex);
  pinned.erase(number_of(memory));
}

bool is_pinned(const void* address) {
  const std::lock_guard lock(mutex);
  const auto after = pinned.upper_bound(number_of(address));
  if (after == pinned.begin()) return false;
  return number_of(address) < std::prev(after)->first + std::prev(after)->second;
}

void check_addresses(int device, std::span<const std::uintptr_t> words) {
  const std::lock_guard lock(mutex);
  for (const std::uintptr_t word : words) {
    if (const auto found = find(word); found == allocations.end()) {
      if (is_host_address(word)) fault("a kernel is given an address of the host");
    } else if (found->second.device != device) {
      fault("a kernel is given another GPU's address");
    }
  }
}

Access::Access(std::span<const std::uintptr_t> words) {
  const std::lock_guard lock(mutex);
  for (const std::uintptr_t word : words) {
    const auto found = find(word);
    if (found == allocations.end()) continue;
    if (found->second.users++ == 0) protect(found->second, PROT_READ | PROT_WRITE);
    opened_.push_back(found->first);
  }
}

Access::~Access() {
  const std::lock_guard lock(mutex);
  for (const std::uintptr_t end : opened_) {
    Allocation& allocation = allocations.at(end);
    if (--allocation.users == 0) protect(allocation, PROT_NONE);
  }
}

}  // namespace emulator
