#include "tilewave/codelets/network/kernels.hpp"

namespace tilewave::detail {
namespace {

using StepWeights = std::array<std::int8_t, block_filters * step_bytes>;

/// Without VNNI, pairs of products are summed in 16 bits for as long as no input could overflow
/// them. So small weights are fast, and large ones still exact.
std::vector<int> chunk_ends_of(const std::vector<StepWeights>& steps, int highest_input) {
  // For each pair of weights, the sum of the positive ones and that of the negative.
  using Sums = std::array<int, block_filters * step_bytes>;
  const auto add = [](Sums& sums, const StepWeights& step) {
    for (std::size_t at = 0; at < step.size(); ++at)
      sums[at / 2 * 2 + (step[at] < 0 ? 1 : 0)] += std::abs(step[at]);
    return *std::max_element(sums.begin(), sums.end());
  };
  std::vector<int> ends;
  Sums sums{};
  for (int step = 0; step < std::ssize(steps); ++step) {
    if (add(sums, steps[step]) * highest_input <= INT16_MAX) continue;
    ends.push_back(step);
    sums = {};
    add(sums, steps[step]);
  }
  ends.push_back(static_cast<int>(steps.size()));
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
  std::vector<StepWeights> kept;
  std::vector<BlockWords> numbers(divide_up(std::ssize(steps), block_filters));
  for (int step = 0; step < std::ssize(steps); ++step) {
    // The kernels take at least one.
    if (steps[step] == StepWeights{} && (!kept.empty() || step + 1 < std::ssize(steps))) continue;
    numbers[kept.size() / block_filters].of[kept.size() % block_filters] = step;
    kept.push_back(steps[step]);
  }
  header[block_step_count].of[0] = static_cast<int>(kept.size());
  FilterBlock block{std::ssize(words), chunk_ends_of(kept, highest_input)};
  words.insert(words.end(), header.begin(), header.end());
  for (const StepWeights& step : kept) std::memcpy(&words.emplace_back(), step.data(), step.size());
  words.insert(words.end(), numbers.begin(), numbers.end());
  // All blocks of a layer take the same room, so that a GPU's threads can find theirs.
  words.resize(words.size() + steps.size() - kept.size());
  return block;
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
    }
    packed.block_words = std::ssize(words) - packed.blocks.back().first_word;
  }
  const auto bytes = std::as_bytes(std::span(words));
  weights.emplace(file.name(), std::vector(bytes.begin(), bytes.end()));
}

}  // namespace tilewave::detail
