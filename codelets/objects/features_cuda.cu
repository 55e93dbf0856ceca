#include <cub/block/block_reduce.cuh>

#include "tilewave/codelets/objects/object_batch.cuh"
#include "tilewave/codelets/objects/shape.hpp"

namespace tilewave::detail::cuda {
namespace {

/// A nucleus has about as many runs.
constexpr int threads = 32;

/// A block for each object. The sums of samples start out as zeros.
template <class T>
__global__ void __launch_bounds__(threads, 4)
    sum_objects(ObjectBatch batch, ConstView image, ShapeSums* shapes, SampleSum<T>* samples) {
  using Reduce = cub::BlockReduce<ShapeSums, threads>;
  __shared__ typename Reduce::TempStorage storage;
  const Object object = batch[blockIdx.x];
  const int channels = image.format.channels;
  SampleSum<T>* own_samples = samples + Index{blockIdx.x} * channels;

  ShapeSums sums{};
  for (std::size_t run = threadIdx.x; run < object.size(); run += threads) sums.add(object, run);
  sums = Reduce(storage).Sum(sums);
  if (threadIdx.x == 0) shapes[blockIdx.x] = sums;

  if constexpr (std::is_integral_v<T>) {
    for (std::size_t run = threadIdx.x; run < object.size(); run += threads) {
      for (int channel = 0; channel < channels; ++channel) {
        atomicAdd(reinterpret_cast<AtomicWord*>(own_samples + channel),
                  sum_of_channel<T>(object.subspan(run, 1), image, channel));
      }
    }
  } else {
    for (int channel = static_cast<int>(threadIdx.x); channel < channels; channel += threads) {
      own_samples[channel] = sum_of_channel<T>(object, image, channel);
    }
  }
}

}  // namespace

void measure(const ImageInfo& image, std::span<const Object> objects,
             std::span<const ConstView> images, std::span<double> rows, Gpu& gpu) {
  if (objects.empty()) return;
  const std::size_t channels = images[0].format.channels;
  const std::size_t columns = rows.size() / objects.size();
  visit_sample_type(images[0].format.type, [&]<class T>(T) {
    std::vector<ShapeSums> shapes(objects.size());
    std::vector<SampleSum<T>> samples(objects.size() * channels);
    ShapeSums* shapes_on_gpu = gpu.array<ShapeSums>(std::ssize(shapes)).data();
    SampleSum<T>* samples_on_gpu = gpu.cleared(gpu.array<SampleSum<T>>(std::ssize(samples))).data();
    launch(gpu, sum_objects<T>, objects.size(), threads, ObjectBatch(objects, gpu), images[0],
           shapes_on_gpu, samples_on_gpu);
    gpu.download(shapes_on_gpu, std::span(shapes));
    gpu.download(samples_on_gpu, std::span(samples));

    // The host does the rest, since a GPU's arc tangent may differ in its last bit.
    for (std::size_t index = 0; index < objects.size(); ++index) {
      const std::span<double> row = rows.subspan(index * columns, columns);
      describe_shape(image, objects[index], shapes[index], row);
      for (std::size_t channel = 0; channel < channels; ++channel) {
        row.last(channels)[channel] = static_cast<double>(samples[index * channels + channel]) /
                                      static_cast<double>(shapes[index].area);
      }
    }
  });
}

}  // namespace tilewave::detail::cuda
