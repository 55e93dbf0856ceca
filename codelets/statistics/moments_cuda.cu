#include "tilewave/codelets/statistics/kernels.hpp"
#include "tilewave/codelets/statistics/sums.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

/// A thread takes so many rows of one column.
constexpr int chunk_rows = 256;

Size chunks_of(const ConstView& samples) {
  return {samples.width(), divide_up(samples.height(), chunk_rows), samples.depth()};
}

__device__ Index rows_of(Point chunk, const ConstView& samples) {
  return std::min(Index{chunk_rows}, samples.height() - chunk.y * chunk_rows);
}

template <class T>
void find_extremes_of(ConstView samples, double* keys, Gpu& gpu) {
  // Inverted, so that both start at zero.
  unsigned* found = gpu.cleared(gpu.array<unsigned>(2)).data();
  for_each_item(gpu, chunks_of(samples), [=] __device__(Point chunk) {
    unsigned lowest = ~0U;
    unsigned highest = 0;
    for (Index y = 0; y < rows_of(chunk, samples); ++y) {
      const T value = samples.row<T>(chunk.y * chunk_rows + y, chunk.z)[chunk.x];
      lowest = std::min<unsigned>(lowest, key_of(value));
      highest = std::max<unsigned>(highest, is_number(value) ? key_of(value) : 0);
    }
    atomicMax(found, ~lowest);
    atomicMax(found + 1, highest);
  });
  for_each_item(gpu, {2, 1}, [=] __device__(Point item) { keys[item.x] = ~found[item.x]; });
}

struct AddAtomically {
  __device__ void operator()(int place, double number) const {
    if (number != 0) atomicAdd(sums + place, number);
  }

  double* sums;
};

template <class T>
void add_up_all(ConstView samples, double* sums, Gpu& gpu) {
  const Index step = samples.row_stride / sizeof(T);
  for_each_item(gpu, chunks_of(samples), [=] __device__(Point chunk) {
    add_chunk<1>(samples.row<T>(chunk.y * chunk_rows, chunk.z) + chunk.x, rows_of(chunk, samples),
                 step, AddAtomically{sums});
  });
}

}  // namespace

void find_extremes(const ConstView& pixels, Statistics /*none*/, std::span<double> keys, Gpu& gpu) {
  visit_sample_type(pixels.format.type,
                    [&]<class T>(T) { find_extremes_of<T>(as_samples(pixels), keys.data(), gpu); });
}

void add_up(const ConstView& pixels, Statistics /*none*/, std::span<double> sums, Gpu& gpu) {
  gpu.cleared(sums);
  visit_sample_type(pixels.format.type,
                    [&]<class T>(T) { add_up_all<T>(as_samples(pixels), sums.data(), gpu); });
}

}  // namespace tilewave::detail::cuda
