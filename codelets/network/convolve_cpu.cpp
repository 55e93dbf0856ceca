#include "tilewave/codelets/network/kernels.hpp"
#include "tilewave/codelets/network/vnni.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/network/convolve_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using cpu::RowCall;

#if HWY_TARGET == HWY_SCALAR

void convolve_filters(const RowCall& row) {
  const BlockWords* words = row.block;
  for (Index place = 0; place < row.places; ++place) {
    std::array<std::int32_t, block_filters> sums{};
    for (int step = 0; step < row.chunk_ends.back(); ++step) {
      const std::uint8_t* bytes = row.input + place * row.input_pitch + row.step_offsets[step];
      const auto* weights = reinterpret_cast<const std::int8_t*>(words + block_steps + step);
      for (Index lane = 0; lane < block_filters; ++lane) {
        for (Index at = 0; at < step_bytes; ++at)
          sums[lane] += bytes[at] * weights[lane * step_bytes + at];
      }
    }
    const Index at = place * row.output_pitch + row.first_filter;
    for (Index lane = 0; lane < block_filters; ++lane) {
      row.output[at + lane] =
          level_of(words, lane, sums[lane], row.added ? row.added[at + lane] : 0, row.ceiling);
    }
  }
}

#else

using Words = hn::CappedTag<std::int32_t, block_filters>;
using Halves = hn::Repartition<std::int16_t, Words>;
using WordVector = hn::Vec<Words>;
using HalfVector = hn::Vec<Halves>;
constexpr Index lanes = hn::MaxLanes(Words());
/// With the weights and the bytes, they fill the 16 registers of AVX2.
constexpr Index accumulators = cpu::most_places;
using EachSum = std::make_index_sequence<accumulators>;

// Highway 1.0 has none of x86's dot products. The assembly also keeps GCC from moving each sum to
// another register and back.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
HWY_INLINE void add_products(WordVector bytes, WordVector weights, HalfVector& sums) {
  HalfVector pairs;
#if HWY_TARGET <= HWY_AVX2
  asm("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
      : "+v"(sums.raw), "=&v"(pairs.raw)
      : "v"(bytes.raw), "v"(weights.raw));
#else
  pairs.raw = _mm_maddubs_epi16(bytes.raw, weights.raw);
  sums = hn::Add(sums, pairs);
#endif
}
#else
HWY_INLINE void add_products(WordVector bytes, WordVector weights, HalfVector& sums) {
  const Halves halves;
  const auto values = hn::BitCast(hn::RebindToUnsigned<Halves>(), bytes);
  const HalfVector factors = hn::BitCast(halves, weights);
  const HalfVector even = hn::Mul(hn::And(hn::BitCast(halves, values), hn::Set(halves, 255)),
                                  hn::ShiftRight<8>(hn::ShiftLeft<8>(factors)));
  const HalfVector odd =
      hn::Mul(hn::BitCast(halves, hn::ShiftRight<8>(values)), hn::ShiftRight<8>(factors));
  sums = hn::Add(sums, hn::Add(even, odd));
}
#endif

HWY_INLINE WordVector widened(HalfVector pairs) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  WordVector sums;
  asm("vpmaddwd %2, %1, %0" : "=v"(sums.raw) : "v"(pairs.raw), "v"(hn::Set(Halves(), 1).raw));
  return sums;
#else
  const WordVector both = hn::BitCast(Words(), pairs);
  return hn::Add(hn::ShiftRight<16>(hn::ShiftLeft<16>(both)), hn::ShiftRight<16>(both));
#endif
}

#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
HWY_INLINE WordVector widened(WordVector sums) { return sums; }

HWY_INLINE void add_products(WordVector bytes, WordVector weights, WordVector& sums) {
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(bytes.raw), "x"(weights.raw));
}
#endif

HWY_INLINE WordVector four_bytes_at(const std::uint8_t* bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return hn::Set(Words(), word);
}

/// The steps of a block that are yet to be summed.
struct Steps {
  const BlockWords* weights;
  const Index* offsets;
};

/// Sums steps up to `end`, for `Vectors` of filters at each of several places. The sums are
/// arguments, since GCC would keep an array of them in memory.
template <Index Vectors, bool IsFirst, std::size_t... Sum, class... Vector>
HWY_INLINE void sum_steps(std::index_sequence<Sum...> /*each*/, const std::uint8_t* input,
                          Index pitch, Steps& steps, const Index* end, WordVector* totals,
                          Vector... sums) {
  do {
    const std::uint8_t* bytes = input + *steps.offsets;
    (add_products(four_bytes_at(bytes + Sum / Vectors * pitch),
                  hn::LoadU(Words(), steps.weights->of + Sum % Vectors * lanes), sums),
     ...);
    ++steps.weights;
  } while (++steps.offsets != end);
  ((totals[Sum] = IsFirst ? widened(sums) : hn::Add(totals[Sum], widened(sums))), ...);
}

/// Gives `Vectors` of sums for each place, and for a few beyond the last.
template <Index Vectors, bool HasVnni, std::size_t... Sum>
HWY_NOINLINE void sum_places(std::index_sequence<Sum...> each, const RowCall& row, Index first,
                             Index count, WordVector* totals) {
  const auto zero = hn::Zero(std::conditional_t<HasVnni, Words, Halves>());
  const std::span<const int> ends = row.chunk_ends.last(HasVnni ? 1 : row.chunk_ends.size());
  const Steps all{row.block + block_steps, row.step_offsets};
  const Index pitch = row.input_pitch;
  const std::uint8_t* input = row.input + first * pitch;
  for (const WordVector* last = totals + count * Vectors; totals < last; totals += accumulators) {
    Steps steps = all;
    sum_steps<Vectors, true>(each, input, pitch, steps, all.offsets + ends[0], totals,
                             ((void)Sum, zero)...);
    for (const int end : ends.subspan(1)) {
      sum_steps<Vectors, false>(each, input, pitch, steps, all.offsets + end, totals,
                                ((void)Sum, zero)...);
    }
    input += accumulators / Vectors * pitch;
  }
}

/// Turns the sums into levels, two vectors at a time: of one place, or of two if each has only one.
template <Index Vectors>
void finish_places(const RowCall& row, Index first, Index count, const WordVector* totals) {
  const Halves halves;
  const hn::Rebind<std::uint8_t, Halves> bytes;
  const hn::Half<decltype(bytes)> half;
  const HalfVector ceiling = hn::Set(halves, static_cast<std::int16_t>(row.ceiling));
  const BlockWords* words = row.block;
  const Index pitch = row.output_pitch;
  const Index start = first * pitch + row.first_filter;
  const std::uint8_t* added = row.added;
  std::uint8_t* output = row.output;
  const auto scaled = [=](std::size_t sum) HWY_ATTR {
    const std::size_t lane = sum % Vectors * lanes;
    const WordVector product =
        hn::Mul(totals[sum], hn::LoadU(Words(), words[block_multipliers].of + lane));
    return hn::BitCast(Halves(),
                       hn::Add(product, hn::LoadU(Words(), words[block_offsets].of + lane)));
  };
  for (std::size_t pair = 0; pair < static_cast<std::size_t>(count * Vectors + 1) / 2; ++pair) {
    const std::size_t at = start + 2 * pair / Vectors * pitch + 2 * pair % Vectors * lanes;
    static_assert(fraction_bits == 16, "the shift is a choice of the upper halves");
    HalfVector level = hn::ConcatOdd(halves, scaled(2 * pair + 1), scaled(2 * pair));
    if (added != nullptr) {
      const auto more = Vectors > 1 ? hn::LoadU(bytes, added + at)
                                    : hn::Combine(bytes, hn::LoadU(half, added + at + pitch),
                                                  hn::LoadU(half, added + at));
      level = hn::SaturatedAdd(level, hn::PromoteTo(halves, more));
    }
    const auto result = hn::DemoteTo(bytes, hn::Min(level, ceiling));
    if constexpr (Vectors > 1) {
      hn::StoreU(result, bytes, output + at);
    } else {
      hn::StoreU(hn::LowerHalf(half, result), half, output + at);
      hn::StoreU(hn::UpperHalf(half, result), half, output + at + pitch);
    }
  }
}

/// In batches, so that the long chain from a sum to its level does not hold up the next sums.
template <Index Vectors, bool HasVnni>
void convolve_places(const RowCall& row) {
  constexpr Index batch = 8 * accumulators / Vectors;
  std::array<WordVector, batch * Vectors> totals;
  for (Index first = 0; first < row.places; first += batch) {
    const Index count = std::min(batch, row.places - first);
    sum_places<Vectors, HasVnni>(EachSum(), row, first, count, totals.data());
    finish_places<Vectors>(row, first, count, totals.data());
  }
}

template <bool HasVnni>
void convolve_vectors(const RowCall& row) {
  if (row.output_pitch - row.first_filter <= lanes) return convolve_places<1, HasVnni>(row);
  convolve_places<block_filters / lanes, HasVnni>(row);
}

void convolve_filters(const RowCall& row) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  if (vnni() == Vnni::avx2) return convolve_vectors<true>(row);
#endif
  convolve_vectors<false>(row);
}

#endif

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(convolve_filters);

void cpu::convolve_row(const RowCall& row) { HWY_DYNAMIC_DISPATCH(convolve_filters)(row); }

}  // namespace tilewave::detail
#endif
