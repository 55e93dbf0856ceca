// CUDA's runtime, as far as Tilewave and StarPU use it: allocations and copies.

#include <cuda_runtime_api.h>

#include <array>
#include <cstring>

#include "emulator/counts.hpp"
#include "emulator/memory.hpp"
#include "emulator/stream.hpp"
#include "emulator/support.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

using namespace emulator;

namespace {

Access access_to(const void* address) {
  return Access(std::array{reinterpret_cast<std::uintptr_t>(address)});
}

void copy_now(void* to, const void* from, std::size_t bytes) {
  const Access source = access_to(from);
  const Access target = access_to(to);
  std::memcpy(to, from, bytes);
}

bool suits(cudaMemcpyKind kind, const void* to, const void* from) {
  return device_of(to).has_value() == (kind != cudaMemcpyDeviceToHost) &&
         device_of(from).has_value() == (kind != cudaMemcpyHostToDevice);
}

}  // namespace

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = total_memory();
  *free = *total - used_memory(current_device);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  count("allocations");
  *memory = allocate(current_device, bytes);
  return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* memory) {
  if (memory == nullptr) return cudaSuccess;
  finish_streams(device_of(memory).value_or(current_device));
  release(memory);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  count("pinned_allocations");
  if (posix_memalign(memory, 256, bytes) != 0) return cudaErrorMemoryAllocation;
  pin(*memory, bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  unpin(memory);
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* memory, std::size_t bytes, unsigned /*flags*/) {
  pin(memory, bytes);
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* memory) {
  unpin(memory);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* memory, int value, std::size_t bytes) {
  const Access access = access_to(memory);
  std::memset(memory, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  if (device_of(memory) != stream->device) return cudaErrorInvalidValue;
  stream->add([=] { cudaMemset(memory, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (!suits(kind, to, from)) return cudaErrorInvalidValue;
  count("blocking_copies");
  copy_now(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeer(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                           std::size_t bytes) {
  return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

/// As in CUDA, host memory that is not pinned has been read or written when this returns.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (!suits(kind, to, from)) return cudaErrorInvalidValue;
  const bool goes_up = kind == cudaMemcpyHostToDevice;
  if (kind == cudaMemcpyDeviceToDevice || is_pinned(goes_up ? from : to)) {
    count(kind == cudaMemcpyDeviceToDevice ? "bytes_between"
          : goes_up                        ? "pinned_bytes_up"
                                           : "pinned_bytes_down",
          bytes);
    stream->add([=] { copy_now(to, from, bytes); });
  } else if (goes_up) {
    count("other_bytes_up", bytes);
    const auto* first = static_cast<const std::byte*>(from);
    stream->add(
        [=, staged = std::vector(first, first + bytes)] { copy_now(to, staged.data(), bytes); });
  } else {
    count("other_bytes_down", bytes);
    stream->run_until(stream->add([=] { copy_now(to, from, bytes); }));
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                std::size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
