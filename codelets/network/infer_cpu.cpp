#include "tilewave/codelets/network/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

/// The latest rows of a layer's image.
struct RowRing {
  std::uint8_t* at(Index x, Index y) const {
    return bytes + (y - box.begin.y) % rows * row_bytes + (x - box.begin.x) * channels;
  }

  Box box;
  Index channels = 0;
  Index made = 0;  ///< The first row that is not yet scheduled.
  Index rows = 1;
  Index row_bytes = 0;
  std::uint8_t* bytes = nullptr;
};

/// Makes each row of each layer just before it is needed. So only a few are kept, which stay in
/// the cache, and none is computed twice.
class RowPipeline {
 public:
  RowPipeline(const PackedModel& packed, const KernelCall& call)
      : packed_(packed), layers_(packed.model.layers), call_(call) {
    for (const Box& box : packed.model.boxes_for(call.output.box))
      rings_.push_back({box, layers_[rings_.size()].channels, box.begin.y});
    schedule(static_cast<int>(layers_.size()) - 1, call.output.box.end.y);
    for (RowRing& ring : rings_) {
      constexpr Index cache_line = 64;
      ring.row_bytes = round_up(
          (ring.box.width() + 2 * most_places) * ring.channels + block_filters, cache_line);
      ring.bytes = call.scratch.array<std::uint8_t>(ring.rows * ring.row_bytes).data();
    }
  }

  void run() {
    const ConstView& input = call_.inputs[0];
    const View& output = call_.output;
    for (const auto& [index, y] : order_) {
      const RowRing& ring = rings_[index];
      if (index > 0) {
        pair_kernel_ != nullptr ? convolve_in_pairs(index, y) : convolve(index, y);
      } else {
        const ConstView row = input.part(Box::at({ring.box.begin.x, y}, {ring.box.width(), 1}));
        std::memcpy(ring.at(ring.box.begin.x, y), row.data, row.width() * ring.channels);
      }
      if (&ring == &rings_.back() && y >= output.box.begin.y) {
        std::memcpy(output.row<std::uint8_t>(y - output.box.begin.y),
                    ring.at(output.box.begin.x, y), output.width() * ring.channels);
      }
    }
  }

 private:
  /// Lists a layer's rows up to `end`, each after those that it reads, and sizes the rings.
  void schedule(int index, Index end) {
    const Layer& layer = layers_[index];
    const auto keep_from = [&](int source, Index first) {
      rings_[source].rows = std::max(rings_[source].rows, rings_[source].made - first);
    };
    for (Index& y = rings_[index].made; y < end; ++y) {
      if (index > 0) {
        schedule(layer.input, layer.first_read(y) + layer.side);
        if (layer.added) {
          schedule(*layer.added, y + 1);
          keep_from(*layer.added, y);
        }
        keep_from(layer.input, layer.first_read(y));
      }
      order_.emplace_back(index, y);
    }
  }

  void convolve(int index, Index y) {
    const Layer& layer = layers_[index];
    const PackedLayer& packed = packed_.layers[index];
    const RowRing& input = rings_[layer.input];
    const RowRing& output = rings_[index];
    const Index x = output.box.begin.x;
    step_offsets_.clear();
    for (Index row = 0; row < layer.side; ++row) {
      const Index start = input.at(layer.first_read(x), layer.first_read(y) + row) - input.bytes;
      for (Index step = 0; step < packed.row_steps; ++step)
        step_offsets_.push_back(start + step * step_bytes);
    }
    const Index blocks = std::ssize(packed.blocks) / layer.upsample;
    // A last block that is not full spills into the next place, which the first then overwrites.
    for (Index number = blocks - 1; number >= 0; --number) {
      const FilterBlock& block = packed.blocks[(y & (layer.upsample - 1)) * blocks + number];
      const BlockWords* words =
          reinterpret_cast<const BlockWords*>(call_.resource.data()) + block.first_word;
      kept_offsets_.resize(step_count_of(words));
      for (int step = 0; step < std::ssize(kept_offsets_); ++step)
        kept_offsets_[step] = step_offsets_[step_number_of(words, step)];
      convolve_row({.input = input.bytes,
                    .step_offsets = kept_offsets_.data(),
                    .input_pitch = layer.stride * input.channels,
                    .places = output.box.width() / layer.upsample,
                    .block = words,
                    .chunk_ends = block.chunk_ends,
                    .first_filter = number * block_filters,
                    .added = layer.added ? rings_[*layer.added].at(x, y) : nullptr,
                    .output = output.at(x, y),
                    .output_pitch = layer.upsample * layer.channels,
                    .ceiling = layer.ceiling});
    }
  }

  void convolve_in_pairs(int index, Index y) {
    const Layer& layer = layers_[index];
    const RowRing& input = rings_[layer.input];
    const RowRing& output = rings_[index];
    const Index x = output.box.begin.x;
    input_rows_.clear();
    for (Index row = 0; row < layer.side; ++row)
      input_rows_.push_back(input.at(layer.first_read(x), layer.first_read(y) + row));
    const std::vector<BlockPair>& pairs = packed_.layers[index].pairs;
    const Index count = std::ssize(pairs) / layer.upsample;
    for (Index number = count - 1; number >= 0; --number) {
      const Index filter = number * 2 * block_filters;
      pair_kernel_({.input_rows = input_rows_.data(),
                    .input_pitch = layer.stride * input.channels,
                    .places = output.box.width() / layer.upsample,
                    .weights = reinterpret_cast<const BlockWords*>(call_.resource.data()),
                    .pair = &pairs[(y & (layer.upsample - 1)) * count + number],
                    .added = layer.added ? rings_[*layer.added].at(x, y) + filter : nullptr,
                    .output = output.at(x, y) + filter,
                    .output_pitch = layer.upsample * layer.channels,
                    .ceiling = layer.ceiling});
    }
  }

  const PairKernel pair_kernel_ = pair_kernel();
  const PackedModel& packed_;
  const std::vector<Layer>& layers_;
  const KernelCall& call_;
  std::vector<RowRing> rings_;
  std::vector<std::pair<int, Index>> order_;
  std::vector<Index> step_offsets_;
  std::vector<Index> kept_offsets_;
  std::vector<const std::uint8_t*> input_rows_;
};

}  // namespace

void infer(const PackedModel& packed, const KernelCall& call) { RowPipeline(packed, call).run(); }

}  // namespace tilewave::detail::cpu
