#include "tilewave/codelets/network/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

/// A thread takes so many rows of the filters' places, which share each load of weights.
constexpr int rows_per_thread = 4;

/// A layer's image. Where it can, each row has a plane for every four channels, so that the threads
/// of a warp read and write words that lie side by side.
struct Activations {
  static Activations interleaved(const ConstView& view) {
    return {const_cast<std::uint8_t*>(view.row<std::uint8_t>(0)), view.box.begin, view.row_stride,
            view.format.channels, static_cast<int>(step_bytes)};
  }

  static Activations in_planes(const Box& box, Index channels, Gpu& gpu) {
    const Index plane = round_up(box.width() * step_bytes, 128);
    const Index row = plane * channels / step_bytes;
    return {gpu.array<std::uint8_t>(row * box.height()).data(), box.begin, row,
            static_cast<int>(step_bytes), static_cast<int>(plane)};
  }

  constexpr Index offset_of(int x, Index y, unsigned channel) const {
    return y * row_stride +
           static_cast<int>(x * pixel_stride + channel / 4 * plane_stride + channel % 4);
  }

  Activations from(Point first) const {
    const Index skipped = offset_of(static_cast<int>(first.x - corner.x), first.y - corner.y, 0);
    return {data + skipped, first, row_stride, pixel_stride, plane_stride};
  }

  bool has_aligned_words() const {
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(data));
    return (address | row_stride | pixel_stride) % step_bytes == 0;
  }

  std::uint8_t* data = nullptr;
  Point corner;
  Index row_stride = 0;
  int pixel_stride = 0;
  int plane_stride = 0;
};

/// Where a step's bytes lie, from a filter's first pixel, and how many its row of the filter has.
struct alignas(8) StepPlace {
  int offset;
  int bytes;
};

/// An item is a column of places, a few rows of them, and a block of filters.
template <bool ReadsWords, bool WritesWords>
struct Convolve {
  __device__ void operator()(Point item) const {
    const BlockWords* words = weights + item.z * block_words;
    const StepPlace* places = step_places + item.z * most_steps;
    const int x = static_cast<int>(item.x);
    const int first_row = static_cast<int>(item.y) * rows_per_thread;
    const std::uint8_t* firsts[rows_per_thread];
    int sums[rows_per_thread][block_filters];
#pragma unroll
    for (int row = 0; row < rows_per_thread; ++row) {
      const int y = std::min(first_row + row, rows - 1);
      firsts[row] = input.data + input.offset_of(x * stride, Index{y} * stride, 0);
      // __dp4a takes signed bytes, so 128 is taken from each, and given back here.
#pragma unroll
      for (int lane = 0; lane < block_filters; ++lane)
        sums[row][lane] = 128 * words[block_weight_sums].of[lane];
    }
    const int steps = step_count_of(words);
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const BlockWords step_weights = words[block_steps + step];
      const StepPlace place = places[step];
#pragma unroll
      for (int row = 0; row < rows_per_thread; ++row) {
        const auto bytes = static_cast<int>(load(firsts[row], place) ^ 0x80808080U);
#pragma unroll
        for (int lane = 0; lane < block_filters; ++lane)
          sums[row][lane] = __dp4a(bytes, step_weights.of[lane], sums[row][lane]);
      }
    }
    store(words, x, first_row, static_cast<int>(item.z), sums);
  }

  __device__ static unsigned load(const std::uint8_t* first, StepPlace place) {
    if constexpr (ReadsWords) return *reinterpret_cast<const unsigned*>(first + place.offset);
    unsigned word = 0;
#pragma unroll
    for (int at = 0; at < step_bytes; ++at)
      word |= at < place.bytes ? unsigned{first[place.offset + at]} << 8 * at : 0;
    return word;
  }

  __device__ void store(const BlockWords* words, int place, int first_row, int block,
                        const int (&sums)[rows_per_thread][block_filters]) const {
    using Unit = std::conditional_t<WritesWords, unsigned, std::uint8_t>;
    const int blocks = (upsample * channels + block_filters - 1) / block_filters;
    const int lower = block >= blocks ? 1 : 0;
#pragma unroll
    for (int lane = 0; lane < block_filters; lane += sizeof(Unit)) {
      const int filter = (block - lower * blocks) * block_filters + lane;
      if (filter >= upsample * channels) break;
      const int right = filter >= channels ? 1 : 0;
      const int x = place * upsample + right;
      const int channel = filter - right * channels;
#pragma unroll
      for (int row = 0; row < rows_per_thread; ++row) {
        if (first_row + row >= rows) break;
        const int y = (first_row + row) * upsample + lower;
        const unsigned more =
            added.data != nullptr
                ? *reinterpret_cast<const Unit*>(added.data + added.offset_of(x, y, channel))
                : 0;
        unsigned levels = 0;
#pragma unroll
        for (int at = 0; at < static_cast<int>(sizeof(Unit)); ++at) {
          const auto own = static_cast<int>(more >> 8 * at & 255);
          levels |= unsigned{level_of(words, lane + at, sums[row][lane + at], own, ceiling)}
                    << 8 * at;
        }
        *reinterpret_cast<Unit*>(output.data + output.offset_of(x, y, channel)) = levels;
      }
    }
  }

  Activations input;  ///< From the first pixel that is read.
  Activations added;
  Activations output;
  const BlockWords* weights;
  const StepPlace* step_places;
  int block_words;
  int most_steps;
  int rows;
  int channels;
  int stride;
  int upsample;
  int ceiling;
};

/// Adds those of each block of the layer, with the same room for each.
void add_step_places(const PackedModel& packed, std::size_t index, const Activations& input,
                     std::vector<StepPlace>& places) {
  const Layer& layer = packed.model.layers[index];
  const Index channels = packed.model.layers[layer.input].channels;
  const Index row_steps = packed.layers[index].row_steps;
  if (layer.side * input.row_stride > INT32_MAX)
    throw Error("a tile is too wide for the GPU; choose smaller tiles");
  for (const FilterBlock& block : packed.layers[index].blocks) {
    const BlockWords* words =
        reinterpret_cast<const BlockWords*>(packed.weights->bytes().data()) + block.first_word;
    for (int step = 0; step < layer.side * row_steps; ++step) {
      const int number = step < step_count_of(words) ? step_number_of(words, step) : 0;
      const Index byte = number % row_steps * step_bytes;
      const Index offset =
          input.offset_of(static_cast<int>(byte / channels), number / row_steps, byte % channels);
      places.push_back({static_cast<int>(offset), static_cast<int>(layer.row_length() - byte)});
    }
  }
}

}  // namespace

void infer(const PackedModel& packed, const CudaCall& call) {
  const std::vector<Layer>& layers = packed.model.layers;
  const std::vector<Box> boxes = packed.model.boxes_for(call.output.box);
  const View result = call.gpu.image(boxes.back(), call.output.format);
  std::vector images{Activations::interleaved(call.inputs[0].part(boxes[0]))};
  std::vector<StepPlace> own_places;
  for (std::size_t index = 1; index < layers.size(); ++index) {
    const PixelFormat format{SampleType::uint8, static_cast<int>(layers[index].channels)};
    images.push_back(index + 1 == layers.size() ? Activations::interleaved(result)
                     : format.channels % step_bytes == 0
                         ? Activations::in_planes(boxes[index], format.channels, call.gpu)
                         : Activations::interleaved(call.gpu.image(boxes[index], format)));
    add_step_places(packed, index, images[layers[index].input], own_places);
  }

  const auto* weights = reinterpret_cast<const BlockWords*>(call.resource.data());
  const StepPlace* places = call.gpu.upload<StepPlace>(own_places).data();
  for (std::size_t index = 1; index < layers.size(); ++index) {
    const Layer& layer = layers[index];
    const PackedLayer& own = packed.layers[index];
    const Box& box = boxes[index];
    const Activations input =
        images[layer.input].from({layer.first_read(box.begin.x), layer.first_read(box.begin.y)});
    const Activations added = layer.added ? images[*layer.added].from(box.begin) : Activations{};
    const auto rows = static_cast<int>(box.height() / layer.upsample);
    const auto steps = static_cast<int>(layer.side * own.row_steps);
    const auto convolve = [&]<class Body>(std::type_identity<Body> /*body*/) {
      for_each_item(
          call.gpu,
          {box.width() / layer.upsample, divide_up(rows, rows_per_thread), std::ssize(own.blocks)},
          Body{input, added, images[index], weights + own.blocks[0].first_word, places,
               static_cast<int>(own.block_words), steps, rows, static_cast<int>(layer.channels),
               static_cast<int>(layer.stride), static_cast<int>(layer.upsample), layer.ceiling});
    };
    if (!images[index].has_aligned_words() || !added.has_aligned_words()) {
      convolve(std::type_identity<Convolve<false, false>>());
    } else if (!input.has_aligned_words()) {
      convolve(std::type_identity<Convolve<false, true>>());
    } else {
      convolve(std::type_identity<Convolve<true, true>>());
    }
    places += steps * std::ssize(own.blocks);
  }
  const PixelCopy copy{result, call.output, call.output.box};
  call.gpu.copy_pixels({&copy, 1});
}

}  // namespace tilewave::detail::cuda
