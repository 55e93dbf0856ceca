#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <string>

namespace emulator {

/// For what would crash a real GPU, or leave its result undefined.
[[noreturn]] inline void fault(const std::string& what) {
  std::fprintf(stderr, "CUDA emulator: %s\n", what.c_str());
  std::abort();
}

inline int setting(const char* variable, int fallback) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoi(value) : fallback;
}

/// Seeded, and cheap enough to ask at each switch of threads.
inline unsigned random_below(std::size_t count) {
  static thread_local std::uint64_t state = setting("TILEWAVE_TEST_SEED", 1);
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<unsigned>((state >> 32) * count >> 32);
}

}  // namespace emulator
