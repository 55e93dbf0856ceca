#pragma once

#ifdef __x86_64__
#include <cpuid.h>

namespace tilewave::detail {

/// The widest vectors for which the processor has dot products of bytes. Highway 1.0 knows them
/// only among other extensions, which many such processors lack.
enum class Vnni { none, avx2, avx512 };

inline Vnni vnni() {
  static const Vnni widest = [] {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0) return Vnni::none;
    if ((c & bit_AVX512VNNI) != 0) return Vnni::avx512;
    if (a < 1) return Vnni::none;
    __get_cpuid_count(7, 1, &a, &b, &c, &d);
    constexpr unsigned avx_vnni = 1U << 4;
    return (a & avx_vnni) != 0 ? Vnni::avx2 : Vnni::none;
  }();
  return widest;
}

}  // namespace tilewave::detail
#endif
