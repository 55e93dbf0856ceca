#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

/// Device memory that the host cannot touch, and the record of pinned host memory.
namespace emulator {

/// Of each device: TILEWAVE_EMULATED_MEBIBYTES.
std::size_t total_memory();
std::size_t used_memory(int device);

/// Null if the device is full. The memory holds junk, and ends just before a page that faults.
void* allocate(int device, std::size_t bytes);
void release(void* memory);
std::optional<int> device_of(const void* address);

void pin(void* memory, std::size_t bytes);
void unpin(void* memory);
bool is_pinned(const void* address);

/// It is a fault if a word points into another device, or into the host's memory.
void check_addresses(int device, std::span<const std::uintptr_t> words);

/// Opens the allocations that the words point into, for a kernel or a copy.
class Access {
 public:
  explicit Access(std::span<const std::uintptr_t> words);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();

 private:
  std::vector<std::uintptr_t> opened_;
};

}  // namespace emulator
