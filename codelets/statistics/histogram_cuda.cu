#include <cub/block/block_histogram.cuh>

#include "tilewave/codelets/statistics/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/core/cuda/wide_access.cuh"

namespace tilewave::detail::cuda {
namespace {

constexpr int per_thread = sizeof(uint4);

/// Sums of whole numbers are exact in doubles, so the order of the blocks does not matter.
__global__ void __launch_bounds__(byte_values) add_counts(ConstView pixels, double* counts) {
  using Histogram = cub::BlockHistogram<std::uint8_t, byte_values, per_thread, byte_values,
                                        cub::BLOCK_HISTO_ATOMIC>;
  __shared__ Histogram::TempStorage storage;
  __shared__ unsigned seen[byte_values];
  Histogram(storage).InitHistogram(seen);
  __syncthreads();

  const auto per_row = static_cast<unsigned>(divide_up(pixels.width(), per_thread));
  const auto height = static_cast<unsigned>(pixels.height());
  const Index packs = Index{per_row} * height * pixels.depth();
  unsigned padding = 0;
  for (Index first = blockIdx.x * byte_values; first < packs; first += gridDim.x * byte_values) {
    const auto pack = static_cast<unsigned>(first + threadIdx.x);
    const Index x = pack % per_row * per_thread;
    const unsigned line = pack / per_row;
    const Index left = pack < packs ? std::min(pixels.width() - x, Index{per_thread}) : 0;
    Pack<std::uint8_t, per_thread> values(
        pixels.row<std::uint8_t>(line % height, line / height) + x, left);
    Histogram(storage).Composite(values.samples, seen);
    padding += per_thread - left;
  }
  if (padding > 0) atomicSub(seen, padding);
  __syncthreads();
  if (seen[threadIdx.x] > 0)
    atomicAdd(counts + threadIdx.x, static_cast<double>(seen[threadIdx.x]));
}

void count_bytes(const ConstView& pixels, std::span<double> counts, Gpu& gpu) {
  const Index packs = divide_up(pixels.width(), per_thread) * pixels.height() * pixels.depth();
  if (packs > INT32_MAX) throw Error("a tile is too large for the GPU; choose smaller tiles");
  const Index blocks = std::min<Index>(divide_up(packs, byte_values), 8 * gpu.multiprocessors());
  launch(gpu, add_counts, blocks, byte_values, pixels, counts.data());
}

/// A block takes whole rows.
template <class T>
__global__ void __launch_bounds__(block_threads)
    add_to_bins(Binning binning, ConstView samples, double* counts) {
  __shared__ unsigned seen[most_bins + 1];
  for (int bin = threadIdx.x; bin <= binning.bins; bin += block_threads) seen[bin] = 0;
  __syncthreads();
  for (Index line = blockIdx.x; line < samples.height() * samples.depth(); line += gridDim.x) {
    const T* row = samples.row<T>(line % samples.height(), line / samples.height());
    for (Index x = threadIdx.x; x < samples.width(); x += block_threads) {
      atomicAdd(&seen[binning.shift ? binning.by_digit(row[x]) : binning.by_value(row[x])], 1U);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < binning.bins; bin += block_threads) {
    if (seen[bin] > 0) atomicAdd(counts + bin, static_cast<double>(seen[bin]));
  }
}

}  // namespace

void count_in_bins(const Binning& binning, const ConstView& pixels, std::span<double> counts,
                   Gpu& gpu) {
  const ConstView samples = as_samples(pixels);
  gpu.cleared(counts);
  if (binning.is_each_byte(pixels.format.type)) return count_bytes(samples, counts, gpu);
  const Index blocks =
      std::min<Index>(divide_up(samples.height() * samples.depth(), 4), 4 * gpu.multiprocessors());
  visit_sample_type(pixels.format.type, [&]<class T>(T) {
    launch(gpu, add_to_bins<T>, blocks, block_threads, binning, samples, counts.data());
  });
}

}  // namespace tilewave::detail::cuda
