#include "tilewave/codelets/network/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

/// A thread takes so many rows of the filters' places, which share each load of weights.
constexpr int rows_per_thread = 2;

/// An item is a column of places, a few rows of them, and a block of filters.
struct Convolve {
  __device__ void operator()(Point item) const {
    const BlockWords* words = weights + item.z * block_words;
    const Index rows = output.height() / upsample;
    const Index first_row = item.y * rows_per_thread;
    // __dp4a takes signed bytes, so 128 is taken from each, and given back here.
    int sums[rows_per_thread][block_filters];
#pragma unroll
    for (int index = 0; index < rows_per_thread * block_filters; ++index) {
      sums[index / block_filters][index % block_filters] =
          128 * words[block_weight_sums].of[index % block_filters];
    }
    for (int step = 0; step < step_count_of(words); ++step) {
      const BlockWords step_weights = words[block_steps + step];
      const int number = step_number_of(words, step);
#pragma unroll
      for (int row = 0; row < rows_per_thread; ++row) {
        const Index y = std::min(first_row + row, rows - 1) * stride + number / row_steps;
        const int bytes = load(item.x, y, number % row_steps);
#pragma unroll
        for (int lane = 0; lane < block_filters; ++lane)
          sums[row][lane] = __dp4a(bytes, step_weights.of[lane], sums[row][lane]);
      }
    }
#pragma unroll
    for (int row = 0; row < rows_per_thread; ++row) {
      if (first_row + row < rows) store(words, {item.x, first_row + row, item.z}, sums[row]);
    }
  }

  __device__ int load(Index place, Index y, int step) const {
    const int channels = input.format.channels;
    const std::uint8_t* bytes = input.row<std::uint8_t>(y) + place * stride * channels;
    const int first = step * static_cast<int>(step_bytes);
    unsigned word = 0;
    if (is_aligned) {
      word = *reinterpret_cast<const unsigned*>(bytes + first);
    } else {
      for (int at = 0; at < step_bytes && first + at < side * channels; ++at)
        word |= unsigned{bytes[first + at]} << 8 * at;
    }
    return static_cast<int>(word ^ 0x80808080U);
  }

  __device__ void store(const BlockWords* words, Point place, const int* sums) const {
    const Index pitch = upsample * output.format.channels;
    const Index blocks = divide_up(pitch, block_filters);
    const Index first_filter = place.z % blocks * block_filters;
    const Index y = place.y * upsample + place.z / blocks;
    const Index first = place.x * pitch + first_filter;
#pragma unroll
    for (int lane = 0; lane < block_filters; ++lane) {
      if (first_filter + lane >= pitch) break;
      const int more = added.data != nullptr ? added.row<std::uint8_t>(y)[first + lane] : 0;
      output.row<std::uint8_t>(y)[first + lane] = level_of(words, lane, sums[lane], more, ceiling);
    }
  }

  ConstView input;  ///< From the first pixel that is read.
  ConstView added;
  View output;
  const BlockWords* weights;
  int side;
  int stride;
  int upsample;
  int row_steps;
  int block_words;
  int ceiling;
  bool is_aligned;
};

}  // namespace

void infer(const PackedModel& packed, const CudaCall& call) {
  const std::vector<Box> boxes = packed.model.boxes_for(call.output.box);
  const auto* weights = reinterpret_cast<const BlockWords*>(call.resource.data());
  std::vector<ConstView> images{call.inputs[0].part(boxes[0])};
  for (std::size_t index = 1; index < boxes.size(); ++index) {
    const Layer& layer = packed.model.layers[index];
    const Box& box = boxes[index];
    const std::vector<FilterBlock>& blocks = packed.layers[index].blocks;
    const Point first{layer.first_read(box.begin.x), layer.first_read(box.begin.y)};
    const ConstView input = images[layer.input].part({first, images[layer.input].box.end});
    const View output = call.gpu.image(box, {SampleType::uint8, static_cast<int>(layer.channels)});
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(input.data));
    for_each_item(call.gpu,
                  {box.width() / layer.upsample,
                   divide_up(box.height() / layer.upsample, rows_per_thread), std::ssize(blocks)},
                  Convolve{input, layer.added ? images[*layer.added].part(box) : ConstView{},
                           output, weights + blocks[0].first_word, static_cast<int>(layer.side),
                           static_cast<int>(layer.stride), static_cast<int>(layer.upsample),
                           static_cast<int>(packed.layers[index].row_steps),
                           static_cast<int>(packed.layers[index].block_words), layer.ceiling,
                           (address | input.row_stride | input.format.channels) % step_bytes == 0});
    images.push_back(output);
  }
  const PixelCopy result{images.back(), call.output, call.output.box};
  call.gpu.copy_pixels({&result, 1});
}

}  // namespace tilewave::detail::cuda
