// With AVX-512's VNNI, a core could multiply faster than it can load. So two blocks of filters
// share each load of the image, and the sums become levels without leaving their registers.

#include "tilewave/codelets/network/kernels.hpp"
#include "tilewave/codelets/network/vnni.hpp"

#include <hwy/targets.h>

#ifdef __x86_64__
#include <immintrin.h>

#define TILEWAVE_WIDE gnu::target("avx512f,avx512bw,avx512vl,avx512vnni")

// NOLINTBEGIN(portability-simd-intrinsics): Highway 1.0 has no dot products.
namespace tilewave::detail::cpu {
namespace {

struct Vector {
  __m512i raw;
};
using Sums = std::array<Vector, most_places>;

/// The assembly keeps GCC from moving each sum to another register and back.
[[TILEWAVE_WIDE, gnu::always_inline]] inline void add_products(__m512i bytes, __m512i weights,
                                                               Vector& sum) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(bytes), "v"(weights));
}

template <bool ForFirst, bool ForSecond, Index Pitch>
[[TILEWAVE_WIDE, gnu::always_inline]] inline void sum_steps(const PairCall& row,
                                                            std::span<const PairStep> steps,
                                                            Index start, Sums& first,
                                                            Sums& second) {
  const Index pitch = Pitch != 0 ? Pitch : row.input_pitch;
  for (const PairStep& step : steps) {
    const std::uint8_t* bytes = row.input_rows[step.row] + start + step.byte;
    const __m512i own = _mm512_loadu_si512(row.weights + step.words[0]);
    const __m512i other = _mm512_loadu_si512(row.weights + step.words[1]);
#pragma GCC unroll 12
    for (Index place = 0; place < most_places; ++place) {
      std::int32_t word = 0;
      std::memcpy(&word, bytes + place * pitch, sizeof word);
      const __m512i everywhere = _mm512_set1_epi32(word);
      if constexpr (ForFirst) add_products(everywhere, own, first[place]);
      if constexpr (ForSecond) add_products(everywhere, other, second[place]);
    }
  }
}

[[TILEWAVE_WIDE, gnu::always_inline]] inline __m512i scaled(Vector sum, const BlockWords* block) {
  return _mm512_add_epi32(
      _mm512_mullo_epi32(sum.raw, _mm512_loadu_si512(block + block_multipliers)),
      _mm512_loadu_si512(block + block_offsets));
}

/// The upper halves of both, which is the shift by `fraction_bits`.
[[TILEWAVE_WIDE, gnu::always_inline]] inline __m512i shifted(__m512i first, __m512i second) {
  static_assert(fraction_bits == 16);
  static constexpr auto odd = [] {
    std::array<std::int16_t, 2 * block_filters> places{};
    for (int at = 0; at < std::ssize(places); ++at)
      places[at] = static_cast<std::int16_t>(2 * at + 1);
    return places;
  }();
  return _mm512_permutex2var_epi16(first, _mm512_loadu_si512(odd.data()), second);
}

[[TILEWAVE_WIDE, gnu::always_inline]] inline __m512i plus(__m512i levels, __m256i bytes) {
  return _mm512_adds_epi16(levels, _mm512_cvtepu8_epi16(bytes));
}

/// The 32 levels of the first, then those of the second.
[[TILEWAVE_WIDE, gnu::always_inline]] inline __m512i as_bytes(__m512i first, __m512i second,
                                                              __m512i ceiling) {
  return _mm512_maskz_permutexvar_epi64(
      0xff, _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
      _mm512_min_epu8(_mm512_packus_epi16(first, second), ceiling));
}

/// Of each place, a block's filters or a pair's.
template <int Blocks>
[[TILEWAVE_WIDE, gnu::always_inline]] inline __m256i load(const std::uint8_t* from, Index pitch) {
  if constexpr (Blocks == 2) return _mm256_loadu_epi8(from);
  return _mm256_set_m128i(_mm_loadu_epi8(from + pitch), _mm_loadu_epi8(from));
}

template <int Blocks>
[[TILEWAVE_WIDE, gnu::always_inline]] inline void store(__m512i bytes, std::uint8_t* to,
                                                        Index pitch) {
  if constexpr (Blocks == 2) {
    _mm256_storeu_epi8(to, _mm512_maskz_extracti64x4_epi64(0xff, bytes, 0));
    _mm256_storeu_epi8(to + pitch, _mm512_maskz_extracti64x4_epi64(0xff, bytes, 1));
  } else {
    _mm_storeu_epi8(to, _mm512_maskz_extracti32x4_epi32(0xff, bytes, 0));
    _mm_storeu_epi8(to + pitch, _mm512_maskz_extracti32x4_epi32(0xff, bytes, 1));
    _mm_storeu_epi8(to + 2 * pitch, _mm512_maskz_extracti32x4_epi32(0xff, bytes, 2));
    _mm_storeu_epi8(to + 3 * pitch, _mm512_maskz_extracti32x4_epi32(0xff, bytes, 3));
  }
}

/// A `Pitch` of the input that is known, and not 0, saves an addition for each load.
template <int Blocks, bool Adds, Index Pitch>
[[TILEWAVE_WIDE]] void convolve(const PairCall& given) {
  const PairCall row = given;  // Else each store of bytes might change it.
  constexpr Index per_half = 2 / Blocks;
  const Index pitch = row.output_pitch;
  const BlockWords* own = row.weights + row.pair->first_words[0];
  const BlockWords* other = row.weights + row.pair->first_words[Blocks - 1];
  const __m512i ceiling = _mm512_set1_epi8(static_cast<char>(row.ceiling));
  for (Index begin = 0; begin < row.places; begin += most_places) {
    Sums first{};
    Sums second{};
    const Index start = begin * row.input_pitch;
    sum_steps<true, false, Pitch>(row, row.pair->of_first, start, first, second);
    if constexpr (Blocks == 2) {
      sum_steps<false, true, Pitch>(row, row.pair->of_second, start, first, second);
      sum_steps<true, true, Pitch>(row, row.pair->of_both, start, first, second);
    }
#pragma GCC unroll 6
    for (Index place = 0; place < most_places; place += 2 * per_half) {
      const Index at = (begin + place) * pitch;
      std::array<Vector, 2> halves{};
#pragma GCC unroll 2
      for (Index half = 0; half < 2; ++half) {
        const Index next = place + half * per_half;
        __m512i& levels = halves[half].raw;
        levels = shifted(scaled(first[next], own),
                         scaled(Blocks == 2 ? second[next] : first[next + 1], other));
        if constexpr (Adds)
          levels = plus(levels, load<Blocks>(row.added + at + half * per_half * pitch, pitch));
      }
      store<Blocks>(as_bytes(halves[0].raw, halves[1].raw, ceiling), row.output + at, pitch);
    }
  }
}

template <int Blocks, Index Usual, Index Other>
void convolve_blocks(const PairCall& row) {
  const auto with = [&]<Index Pitch>(std::integral_constant<Index, Pitch> /*pitch*/) {
    row.added != nullptr ? convolve<Blocks, true, Pitch>(row) : convolve<Blocks, false, Pitch>(row);
  };
  if (row.input_pitch == Usual) return with(std::integral_constant<Index, Usual>());
  if (row.input_pitch == Other) return with(std::integral_constant<Index, Other>());
  with(std::integral_constant<Index, 0>());
}

}  // namespace

PairKernel pair_kernel() {
  if (vnni() != Vnni::avx512 || (hwy::SupportedTargets() & HWY_AVX3) == 0) return nullptr;
  return [](const PairCall& row) {
    row.pair->blocks == 2 ? convolve_blocks<2, 32, 64>(row) : convolve_blocks<1, 16, 6>(row);
  };
}

}  // namespace tilewave::detail::cpu
// NOLINTEND(portability-simd-intrinsics)

#else

tilewave::detail::cpu::PairKernel tilewave::detail::cpu::pair_kernel() { return nullptr; }

#endif
