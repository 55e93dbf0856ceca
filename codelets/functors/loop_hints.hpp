#pragma once

/// Tells GCC that no step of a loop reads what another writes, or to write out all steps.
#if defined(__CUDACC__) || defined(__clang__)
#define TILEWAVE_INDEPENDENT_STEPS
#define TILEWAVE_UNROLLED
#else
#define TILEWAVE_INDEPENDENT_STEPS _Pragma("GCC ivdep")
#define TILEWAVE_UNROLLED _Pragma("GCC unroll 32")
#endif
