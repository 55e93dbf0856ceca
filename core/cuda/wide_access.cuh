#pragma once

#include <cuda_runtime.h>

#include <cstring>

#include "tilewave/core/geometry/geometry.hpp"

/// A GPU reaches its bandwidth only with wide loads and stores, and these must be aligned. Rows of
/// tiles need not be.
namespace tilewave::detail::cuda {

__device__ inline unsigned misalignment(const void* address, unsigned unit) {
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address)) % unit;
}

/// Samples that one thread holds in its registers. Index it only in unrolled loops.
template <class T, int Count>
struct Pack {
  static constexpr int vectors = Count * sizeof(T) / sizeof(uint4);
  static_assert(vectors * sizeof(uint4) == Count * sizeof(T));

  /// Those beyond `left` are not read, and become 0.
  __device__ Pack(const T* from, Index left) {
    if (left >= Count && misalignment(from, sizeof(uint4)) == 0) {
#pragma unroll
      for (int index = 0; index < vectors; ++index) {
        const uint4 vector = reinterpret_cast<const uint4*>(from)[index];
        std::memcpy(&samples[index * (Count / vectors)], &vector, sizeof vector);
      }
      return;
    }
#pragma unroll
    for (int index = 0; index < Count; ++index) samples[index] = index < left ? from[index] : T{};
  }
  Pack() = default;

  __device__ void store(T* to, Index left) const {
    if (left >= Count && misalignment(to, sizeof(uint4)) == 0) {
#pragma unroll
      for (int index = 0; index < vectors; ++index) {
        uint4 vector;
        std::memcpy(&vector, &samples[index * (Count / vectors)], sizeof vector);
        reinterpret_cast<uint4*>(to)[index] = vector;
      }
      return;
    }
#pragma unroll
    for (int index = 0; index < Count; ++index) {
      if (index < left) to[index] = samples[index];
    }
  }

  T samples[Count];
};

}  // namespace tilewave::detail::cuda
