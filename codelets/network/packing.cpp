#include "tilewave/codelets/network/kernels.hpp"

#include <climits>
#include <map>

namespace tilewave::detail {
namespace {

using StepWeights = std::array<std::int8_t, block_filters * step_bytes>;

/// For each pair of weights, the sum of the positive ones and that of the negative.
using PairSums = std::array<std::int16_t, block_filters * step_bytes>;

PairSums pair_sums_of(const StepWeights& step) {
  PairSums sums{};
  for (std::size_t at = 0; at < step.size(); ++at)
    sums[at / 2 * 2 + (step[at] < 0 ? 1 : 0)] += static_cast<std::int16_t>(std::abs(step[at]));
  return sums;
}

int largest_with(const PairSums& sums, const PairSums& more) {
  std::int16_t largest = 0;
  for (std::size_t at = 0; at < sums.size(); ++at)
    largest = std::max(largest, static_cast<std::int16_t>(sums[at] + more[at]));
  return largest;
}

/// Without VNNI, pairs of products are summed in 16 bits for as long as no input could overflow
/// them. So small weights are fast, and large ones still exact. This puts the steps in an order
/// that keeps those chunks long, and returns their ends.
std::vector<int> order_in_chunks(std::vector<int>& order, const std::vector<StepWeights>& steps,
                                 int highest_input) {
  constexpr Index most_candidates = 64;
  const int limit = std::min(INT16_MAX / highest_input, INT16_MAX / 2);
  std::vector<PairSums> own(steps.size());
  std::transform(steps.begin(), steps.end(), own.begin(), pair_sums_of);
  std::vector<int> ends;
  PairSums sums{};
  for (auto next = order.begin(); next != order.end(); ++next) {
    const auto last = next + std::min<Index>(most_candidates, order.end() - next);
    // Of those that fit, the one whose large weights meet the smallest sums.
    std::pair best{INT_MAX, next};
    for (auto other = next; other != last; ++other) {
      const int largest = largest_with(sums, own[*other]);
      const int rise = largest - largest_with({}, own[*other]);
      if (largest <= limit) best = std::min(best, {rise, other});
    }
    if (best.first == INT_MAX) {
      ends.push_back(static_cast<int>(next - order.begin()));
      sums = {};
    }
    std::iter_swap(next, best.second);
    std::transform(sums.begin(), sums.end(), own[*next].begin(), sums.begin(), std::plus<>());
  }
  ends.push_back(static_cast<int>(order.size()));
  return ends;
}

FilterBlock pack_block(const Layer& layer, Index first, Index count, int highest_input,
                       std::vector<BlockWords>& words) {
  const Index length = layer.row_length();
  const Index row_steps = divide_up(length, step_bytes);
  std::vector<StepWeights> steps(layer.side * row_steps);
  std::array<BlockWords, block_steps> header{};
  for (Index lane = 0; lane < count; ++lane) {
    header[block_multipliers].of[lane] = layer.multipliers[first + lane];
    header[block_offsets].of[lane] = layer.offsets[first + lane];
    const std::int8_t* weight = &layer.weights[(first + lane) * layer.side * length];
    for (Index row = 0; row < layer.side; ++row) {
      for (Index at = 0; at < length; ++at, ++weight) {
        steps[row * row_steps + at / step_bytes][lane * step_bytes + at % step_bytes] = *weight;
        header[block_weight_sums].of[lane] += *weight;
      }
    }
  }
  std::vector<int> kept;
  for (int step = 0; step < std::ssize(steps); ++step) {
    if (steps[step] != StepWeights{}) kept.push_back(step);
  }
  if (kept.empty()) kept.push_back(0);  // The kernels take at least one.
  header[block_step_count].of[0] = static_cast<int>(kept.size());
  FilterBlock block{std::ssize(words), order_in_chunks(kept, steps, highest_input)};
  words.insert(words.end(), header.begin(), header.end());
  for (const int step : kept) std::memcpy(&words.emplace_back(), &steps[step], sizeof(BlockWords));
  std::vector<BlockWords> numbers(divide_up(std::ssize(steps), block_filters));
  std::memcpy(numbers.data(), kept.data(), std::span(kept).size_bytes());
  words.insert(words.end(), numbers.begin(), numbers.end());
  // All blocks of a layer take the same room, so that a GPU's threads can find theirs.
  words.resize(words.size() + steps.size() - kept.size());
  return block;
}

BlockPair pair_up(std::span<const FilterBlock> blocks, int row_steps,
                  const std::vector<BlockWords>& words) {
  BlockPair pair{static_cast<int>(blocks.size())};
  std::map<int, std::array<std::int32_t, 2>> kept;  // A step's weights never come first.
  for (int side = 0; side < pair.blocks; ++side) {
    const Index first = pair.first_words.at(side) = blocks[side].first_word;
    for (int step = 0; step < step_count_of(&words[first]); ++step)
      kept[step_number_of(&words[first], step)].at(side) =
          static_cast<int>(first + block_steps + step);
  }
  for (const auto& [number, own] : kept) {
    (own[1] == 0   ? pair.of_first
     : own[0] == 0 ? pair.of_second
                   : pair.of_both)
        .push_back({number / row_steps, static_cast<int>(number % row_steps * step_bytes), own});
  }
  return pair;
}

}  // namespace

PackedModel::PackedModel(const Resource& file) : model(file), layers(1) {
  std::vector<BlockWords> words;
  for (const Layer& layer : std::span(model.layers).subspan(1)) {
    PackedLayer& packed = layers.emplace_back();
    packed.row_steps = divide_up(layer.row_length(), step_bytes);
    const Index in_a_row = layer.filters() / layer.upsample;
    for (Index end = in_a_row; end <= layer.filters(); end += in_a_row) {
      for (Index first = end - in_a_row; first < end; first += block_filters) {
        packed.blocks.push_back(pack_block(layer, first, std::min(block_filters, end - first),
                                           model.layers[layer.input].ceiling, words));
      }
      const auto row = std::span(packed.blocks).last(divide_up(in_a_row, block_filters));
      for (std::size_t first = 0; first < row.size(); first += 2) {
        packed.pairs.push_back(
            pair_up(row.subspan(first, std::min<std::size_t>(2, row.size() - first)),
                    static_cast<int>(packed.row_steps), words));
      }
    }
    packed.block_words = std::ssize(words) - packed.blocks.back().first_word;
  }
  const auto bytes = std::as_bytes(std::span(words));
  weights.emplace(file.name(), std::vector(bytes.begin(), bytes.end()));
}

}  // namespace tilewave::detail
