#pragma once

namespace tilewave::detail {

/// Whether Highway has chosen AVX2, or better.
bool has_wide_vectors();

#ifdef __x86_64__
/// Without fused multiply-adds, which would make results depend on the processor.
template <class Loops>
[[gnu::target("avx2"), gnu::flatten]] void run_with_wide_vectors(const Loops& loops) {
  loops();
}
#endif

/// Runs plain loops, as the compiler vectorises them for this processor. All that they call is
/// compiled into them.
template <class Loops>
[[gnu::flatten]] void vectorised(const Loops& loops) {
#ifdef __x86_64__
  if (has_wide_vectors()) return run_with_wide_vectors(loops);
#endif
  loops();
}

}  // namespace tilewave::detail
