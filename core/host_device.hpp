#pragma once

/// Marks a function that CUDA kernels call too. They may also call any `constexpr` function that
/// only calls others of these two kinds.
#ifdef __CUDACC__
#define TILEWAVE_HOST_DEVICE __host__ __device__
#else
#define TILEWAVE_HOST_DEVICE
#endif
