#include "tilewave/codelets/filters/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

template <class T>
__device__ float weigh(const float* weights, int radius, const T* centre, Index step) {
  float sum = static_cast<float>(*centre) * weights[0];
  for (int away = 1; away <= radius; ++away) {
    sum += (static_cast<float>(centre[-away * step]) + static_cast<float>(centre[away * step])) *
           weights[away];
  }
  return sum;
}

template <class T>
void convolve_samples(const HalfKernel& half, const CudaCall& call) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  const int channels = output.format.channels;
  const int radius = static_cast<int>(half.size()) - 1;
  const float* weights = call.gpu.upload<float>(half).data();
  const View blurred =
      call.gpu.image(output.box.grown({0, radius}), {SampleType::float32, channels});
  const Index length = output.width() * channels;
  for_each_item(call.gpu, {length, blurred.height(), output.depth()}, [=] __device__(Point at) {
    blurred.row<float>(at.y, at.z)[at.x] =
        weigh(weights, radius, input.row<T>(at.y - radius, at.z) + at.x, channels);
  });
  const Index stride = blurred.row_stride / sizeof(float);
  for_each_item(call.gpu, {length, output.height(), output.depth()}, [=] __device__(Point at) {
    output.row<T>(at.y, at.z)[at.x] = rounded_mean<T>(
        weigh(weights, radius, blurred.row<float>(at.y + radius, at.z) + at.x, stride));
  });
}

}  // namespace

void convolve_twice(const HalfKernel& weights, const CudaCall& call) {
  visit_sample_type(call.output.format.type,
                    [&]<class T>(T) { convolve_samples<T>(weights, call); });
}

}  // namespace tilewave::detail::cuda
