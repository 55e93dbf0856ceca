#pragma once

#include <array>
#include <cstring>

#include "tilewave/codelets/network/model.hpp"
#include "tilewave/graph/patterns/kernel.hpp"

/// Every processor multiplies four bytes of an image by four weights at once: a *step*. Channels
/// lie side by side, so one row of a filter reads one stretch of memory, in a few steps.
namespace tilewave::detail {

constexpr Index step_bytes = 4;
constexpr Index block_filters = 16;

/// A number, or the weights of one step, for each filter of a block.
struct alignas(16) BlockWords {
  std::int32_t of[block_filters];
};

/// The order of a block's words. Steps whose weights are all zero are left out, so a pruned network
/// is faster. After those that are kept comes the number of each in the whole filter.
enum BlockPart {
  block_multipliers,
  block_offsets,
  block_weight_sums,
  block_step_count,
  block_steps
};

constexpr int step_count_of(const BlockWords* block) { return block[block_step_count].of[0]; }
constexpr int step_number_of(const BlockWords* block, int step) {
  return block[block_steps + step_count_of(block) + step / block_filters].of[step % block_filters];
}

/// What a filter's sum becomes.
constexpr std::uint8_t level_of(const BlockWords* block, Index lane, std::int32_t sum, int added,
                                int ceiling) {
  const std::int32_t scaled =
      sum * block[block_multipliers].of[lane] + block[block_offsets].of[lane];
  return static_cast<std::uint8_t>(
      std::min(std::max((scaled >> fraction_bits) + added, 0), ceiling));
}

/// Filters that are computed together. Those that a layer lacks are zeros.
struct FilterBlock {
  Index first_word = 0;  ///< In the packed weights.
  /// Up to each of these steps, from the one before, no sum can exceed 16 bits.
  std::vector<int> chunk_ends;
};

struct PairStep {
  std::int32_t row;                   ///< Of the filter,
  std::int32_t byte;                  ///< and in that row.
  std::array<std::int32_t, 2> words;  ///< In the packed weights, for each block that has the step.
};

/// Two neighbouring blocks, or the last of an odd number, and the steps that they keep.
struct BlockPair {
  int blocks = 1;
  std::array<Index, 2> first_words{};
  std::vector<PairStep> of_first;
  std::vector<PairStep> of_second;
  std::vector<PairStep> of_both;
};

struct PackedLayer {
  Index row_steps = 0;
  Index block_words = 0;  ///< From one block to the next.
  /// Those for the even rows of an upsampling layer, then those for the odd.
  std::vector<FilterBlock> blocks;
  std::vector<BlockPair> pairs;  ///< In the same order.
};

/// A model with its weights in the order in which the kernels read them.
struct PackedModel {
  explicit PackedModel(const Resource& file);

  Model model;
  std::vector<PackedLayer> layers;
  std::optional<Resource> weights;  ///< `BlockWords`.
};

namespace cpu {

/// The kernel works on so many places at once at most, and so goes beyond the ends of its rows.
constexpr Index most_places = 12;

/// One row of a layer's result, for one block of its filters.
struct RowCall {
  const std::uint8_t* input;
  const Index* step_offsets;  ///< From the place in the input, for each step that is kept.
  Index input_pitch;          ///< Bytes from one place of the filters to the next.
  Index places;
  const BlockWords* block;
  std::span<const int> chunk_ends;
  Index first_filter;
  const std::uint8_t* added;  ///< Null, or laid out as the output is.
  std::uint8_t* output;
  Index output_pitch;
  int ceiling;
};

void convolve_row(const RowCall& row);

/// The same for a pair of blocks.
struct PairCall {
  const std::uint8_t* const* input_rows;  ///< From the first pixel that is read.
  Index input_pitch;
  Index places;
  const BlockWords* weights;
  const BlockPair* pair;
  const std::uint8_t* added;
  std::uint8_t* output;  ///< From the pair's first filter.
  Index output_pitch;
  int ceiling;
};

/// Null, unless the processor has AVX-512 with VNNI.
using PairKernel = void (*)(const PairCall&);
PairKernel pair_kernel();

void infer(const PackedModel& packed, const KernelCall& call);

}  // namespace cpu

namespace cuda {
void infer(const PackedModel& packed, const CudaCall& call);
}

}  // namespace tilewave::detail
