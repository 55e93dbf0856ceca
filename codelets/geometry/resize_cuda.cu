#include "tilewave/codelets/geometry/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail::cuda {
namespace {

/// The sum under a new pixel, added up in the CPU's order: down each column, then along the row.
template <class Sample>
__device__ double weighted_sum(const AreaScaling& scaling, Point pixel, Sample sample_at) {
  const Index top = scaling.y.first(pixel.y);
  const Index bottom = scaling.y.end(pixel.y);
  const Index right = scaling.x.end(pixel.x);
  double sum = 0;
  for (Index x = scaling.x.first(pixel.x); x < right; ++x) {
    double column = 0;
    for (Index y = top; y < bottom; ++y) {
      column += static_cast<double>(scaling.y.overlap(pixel.y, y)) * sample_at(x, y);
    }
    sum += static_cast<double>(scaling.x.overlap(pixel.x, x)) * column;
  }
  return sum;
}

template <class T>
void resize_samples(const AreaScaling& scaling, const CudaCall& call) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  const int channels = output.format.channels;
  for_each_item(call.gpu, output.box.size(), [=] __device__(Point at) {
    const Point corner = input.box.begin;
    for (int channel = 0; channel < channels; ++channel) {
      const double sum = weighted_sum(scaling, output.box.begin + at, [&](Index x, Index y) {
        return input.row<T>(y - corner.y, at.z)[(x - corner.x) * channels + channel];
      });
      output.row<T>(at.y, at.z)[at.x * channels + channel] =
          rounded_mean<T>(sum / scaling.area_of_new_pixel());
    }
  });
}

void resize_bits(const AreaScaling& scaling, const CudaCall& call) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  for_each_item(call.gpu, output.box.size(), [=] __device__(Point at) {
    const Point corner = input.box.begin;
    const double sum = weighted_sum(scaling, output.box.begin + at, [&](Index x, Index y) {
      return bits::test(input.row<Word>(y - corner.y, at.z), x - corner.x) ? 1 : 0;
    });
    output.row<std::uint8_t>(at.y, at.z)[at.x] =
        rounded_mean<std::uint8_t>(255 * sum / scaling.area_of_new_pixel());
  });
}

}  // namespace

void resize_by_area(const AreaScaling& scaling, const CudaCall& call) {
  if (call.inputs[0].format.is_binary()) return resize_bits(scaling, call);
  visit_sample_type(call.output.format.type, [&]<class T>(T) { resize_samples<T>(scaling, call); });
}

}  // namespace tilewave::detail::cuda
