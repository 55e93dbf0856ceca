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

void convolve_filters(const RowCall& row, const FilterBlock& block, Index first_filter) {
  const BlockWords* words = row.weights + block.first_word;
  for (Index place = 0; place < row.places; ++place) {
    std::array<std::int32_t, block_filters> sums{};
    for (int step = 0; step < block.chunk_ends.back(); ++step) {
      const std::uint8_t* bytes = row.input + place * row.input_pitch + row.step_offsets[step];
      const auto* weights = reinterpret_cast<const std::int8_t*>(words + block_steps + step);
      for (Index lane = 0; lane < block_filters; ++lane) {
        for (Index at = 0; at < step_bytes; ++at)
          sums[lane] += bytes[at] * weights[lane * step_bytes + at];
      }
    }
    const Index at = place * row.output_pitch + first_filter;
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
template <class Vector>
using Sums = std::array<Vector, accumulators>;

// Highway 1.0 has none of x86's dot products. The assembly also keeps GCC from moving each sum to
// another register and back.
#if HWY_ARCH_X86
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

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
HWY_INLINE void add_products(WordVector bytes, WordVector weights, WordVector& sums) {
#if HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(bytes.raw), "x"(weights.raw));
#else
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(bytes.raw), "v"(weights.raw));
#endif
}
#endif

/// Sums the steps from `first` to `end`, for `Vectors` of filters at each of several places.
template <Index Vectors, class Tag>
HWY_INLINE Sums<hn::Vec<Tag> > sum_steps(Tag tag, const RowCall& row, const BlockWords* words,
                                         const std::uint8_t* input, int first, int end) {
  Sums<hn::Vec<Tag> > sums;
#pragma GCC unroll 12
  for (Index index = 0; index < accumulators; ++index) sums[index] = hn::Zero(tag);
  const Index pitch = row.input_pitch;
  const BlockWords* step = words + block_steps + first;
  const Index* offset = row.step_offsets + first;
  for (const Index* last = row.step_offsets + end; offset != last; ++offset, ++step) {
    std::array<WordVector, Vectors> weights;
#pragma GCC unroll 4
    for (Index part = 0; part < Vectors; ++part)
      weights[part] = hn::LoadU(Words(), step->of + part * lanes);
#pragma GCC unroll 12
    for (Index place = 0; place < accumulators / Vectors; ++place) {
      std::int32_t word = 0;
      std::memcpy(&word, input + *offset + place * pitch, sizeof word);
      const WordVector bytes = hn::Set(Words(), word);
#pragma GCC unroll 4
      for (Index part = 0; part < Vectors; ++part)
        add_products(bytes, weights[part], sums[place * Vectors + part]);
    }
  }
  return sums;
}

template <Index Vectors, bool HasVnni>
HWY_INLINE Sums<WordVector> sum_block(const RowCall& row, const FilterBlock& block,
                                      const std::uint8_t* input) {
  const BlockWords* words = row.weights + block.first_word;
  const std::vector<int>& ends = block.chunk_ends;
  if constexpr (HasVnni) {
    return sum_steps<Vectors>(Words(), row, words, input, 0, ends.back());
  } else {
    Sums<WordVector> totals;
    for (std::size_t chunk = 0; chunk < ends.size(); ++chunk) {
      const Sums<HalfVector> pairs = sum_steps<Vectors>(
          Halves(), row, words, input, chunk == 0 ? 0 : ends[chunk - 1], ends[chunk]);
#pragma GCC unroll 12
      for (Index index = 0; index < accumulators; ++index) {
        const WordVector sums = widened(pairs[index]);
        totals[index] = chunk == 0 ? sums : hn::Add(totals[index], sums);
      }
    }
    return totals;
  }
}

template <Index Vectors, bool HasVnni>
void convolve_places(const RowCall& row, const FilterBlock& block, Index first_filter) {
  const Words tag;
  const hn::Rebind<std::uint8_t, Words> bytes;
  const BlockWords* words = row.weights + block.first_word;
  const std::uint8_t* added = row.added;
  std::uint8_t* output = row.output;
  const Index pitch = row.output_pitch;
  for (Index first = 0; first < row.places; first += accumulators / Vectors) {
    const Sums<WordVector> sums =
        sum_block<Vectors, HasVnni>(row, block, row.input + first * row.input_pitch);
    const WordVector ceiling = hn::Set(tag, row.ceiling);
#pragma GCC unroll 12
    for (Index index = 0; index < accumulators; ++index) {
      const Index lane = index % Vectors * lanes;
      const Index at = (first + index / Vectors) * pitch + first_filter + lane;
      const WordVector scaled =
          hn::Mul(sums[index], hn::LoadU(tag, words[block_multipliers].of + lane));
      WordVector level = hn::ShiftRight<fraction_bits>(
          hn::Add(scaled, hn::LoadU(tag, words[block_offsets].of + lane)));
      if (added != nullptr)
        level = hn::Add(level, hn::PromoteTo(tag, hn::LoadU(bytes, added + at)));
      hn::StoreU(hn::DemoteTo(bytes, hn::Min(level, ceiling)), bytes, output + at);
    }
  }
}

template <bool HasVnni>
void convolve_vectors(const RowCall& row, const FilterBlock& block, Index first_filter) {
  if (row.output_pitch - first_filter <= lanes)
    return convolve_places<1, HasVnni>(row, block, first_filter);
  convolve_places<block_filters / lanes, HasVnni>(row, block, first_filter);
}

void convolve_filters(const RowCall& row, const FilterBlock& block, Index first_filter) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  if (vnni() == (HWY_TARGET == HWY_AVX2 ? Vnni::avx2 : Vnni::avx512))
    return convolve_vectors<true>(row, block, first_filter);
#endif
  convolve_vectors<false>(row, block, first_filter);
}

#endif

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(convolve_filters);

void cpu::convolve_row(const RowCall& row) {
  // A last block that is not full spills into the next place, which the first then overwrites.
  for (auto index = std::ssize(row.blocks) - 1; index >= 0; --index)
    HWY_DYNAMIC_DISPATCH(convolve_filters)(row, row.blocks[index], index * block_filters);
}

}  // namespace tilewave::detail
#endif
