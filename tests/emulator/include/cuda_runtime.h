// Stands in for CUDA's header of this name, so that a host compiler can build .cu files.

#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "emulator/block.hpp"
#include "emulator/stream.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are CUDA's.

#undef __global__
#undef __device__
#undef __shared__
#undef __grid_constant__
#undef __launch_bounds__
#define __global__
#define __device__
#define __shared__ static thread_local
#define __grid_constant__
#define __launch_bounds__(...)

#define __syncthreads() (::emulator::plain_barrier({__FILE__, __LINE__}))
#define __syncthreads_or(vote) (::emulator::barrier({__FILE__, __LINE__}, vote) ? 1 : 0)

inline void __threadfence() { emulator::pause(emulator::Pause::fence); }
inline void __nanosleep(unsigned /*nanoseconds*/) { emulator::pause(emulator::Pause::sleep); }

template <class T>
T __ldcg(const T* address) {
  return *address;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (shift & 31));
}

inline int __dp4a(int first, int second, int sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<std::int8_t>(first >> shift) * static_cast<std::int8_t>(second >> shift);
  return sum;
}

namespace emulator {

/// Only one thread of a launch runs at a time, so a plain update is atomic.
template <class T, class Update>
T update(T* address, Update change) {
  pause(Pause::atomic);
  const T old = *address;
  *address = change(old);
  return old;
}

template <class T, bool Lower>
unsigned pick_lanes(unsigned a, unsigned b) {
  T first[4 / sizeof(T)];
  T second[4 / sizeof(T)];
  std::memcpy(first, &a, 4);
  std::memcpy(second, &b, 4);
  for (std::size_t lane = 0; lane < std::size(first); ++lane) {
    first[lane] = Lower ? std::min(first[lane], second[lane]) : std::max(first[lane], second[lane]);
  }
  std::memcpy(&a, first, 4);
  return a;
}

template <class T>
void append_words(const T& argument, std::vector<std::uintptr_t>& words) {
  if constexpr (alignof(T) >= alignof(void*)) {
    const auto* first = reinterpret_cast<const std::uintptr_t*>(&argument);
    words.insert(words.end(), first, reinterpret_cast<const std::uintptr_t*>(&argument + 1));
  }
}

template <class T>
void add_words(T argument, ArgumentWords& words) {
  append_words(argument, words.all);
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&argument);
  append_words(argument, words.without_padding);
#endif
}

}  // namespace emulator

#define TILEWAVE_ATOMIC(name, result)                                                 \
  template <class T>                                                                  \
  T name(T* address, std::type_identity_t<T> value) {                                 \
    return emulator::update(address, [&]([[maybe_unused]] T old) { return result; }); \
  }
TILEWAVE_ATOMIC(atomicAdd, old + value)
TILEWAVE_ATOMIC(atomicSub, old - value)
TILEWAVE_ATOMIC(atomicAnd, (old & value))
TILEWAVE_ATOMIC(atomicOr, old | value)
TILEWAVE_ATOMIC(atomicMin, std::min(old, value))
TILEWAVE_ATOMIC(atomicMax, std::max(old, value))
TILEWAVE_ATOMIC(atomicExch, value)

inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  return emulator::update(address, [&](unsigned old) { return old == expected ? value : old; });
}

constexpr auto __vminu4 = emulator::pick_lanes<std::uint8_t, true>;
constexpr auto __vmaxu4 = emulator::pick_lanes<std::uint8_t, false>;
constexpr auto __vminu2 = emulator::pick_lanes<std::uint16_t, true>;
constexpr auto __vmaxu2 = emulator::pick_lanes<std::uint16_t, false>;
constexpr auto __vmins2 = emulator::pick_lanes<std::int16_t, true>;
constexpr auto __vmaxs2 = emulator::pick_lanes<std::int16_t, false>;

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* configuration,
                               void (*kernel)(Parameters...), Arguments&&... arguments) {
  const std::tuple<Parameters...> copies(arguments...);
  emulator::ArgumentWords words;
  std::apply([&](const auto&... copy) { (emulator::add_words(copy, words), ...); }, copies);
  return emulator::launch(*configuration, words, [=] { std::apply(kernel, copies); });
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
