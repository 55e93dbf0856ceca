#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/core/cuda/wide_access.cuh"

namespace tilewave::detail::cuda {
namespace {

using std::uint8_t;

constexpr int count = sizeof(uint4);  ///< The pixels of one thread.

/// Sets each pixel to `combine(red, green, blue)`.
template <class Combine>
void combine_colours(const CudaCall& call, Combine combine) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  const Size packs{divide_up(output.width(), count), output.height(), output.depth()};
  for_each_item(call.gpu, packs, [=] __device__(Point item) {
    const Index x = item.x * count;
    const Index left = output.width() - x;
    const Pack<uint8_t, 3 * count> rgb(input.row<uint8_t>(item.y, item.z) + 3 * x, 3 * left);
    Pack<uint8_t, count> result;
#pragma unroll
    for (int at = 0; at < count; ++at) {
      result.samples[at] =
          combine(rgb.samples[3 * at], rgb.samples[3 * at + 1], rgb.samples[3 * at + 2]);
    }
    result.store(output.row<uint8_t>(item.y, item.z) + x, left);
  });
}

template <class T>
void take_channel(Index index, const CudaCall& call) {
  const ConstView input = call.inputs[0];
  const View output = call.output;
  for_each_item(call.gpu, output.box.size(), [=] __device__(Point at) {
    output.row<T>(at.y, at.z)[at.x] =
        input.row<T>(at.y, at.z)[at.x * input.format.channels + index];
  });
}

}  // namespace

void channel(Index index, const CudaCall& call) {
  if (call.inputs[0].format != rgb_format) {
    visit_sample_type(call.output.format.type, [&]<class T>(T) { take_channel<T>(index, call); });
    return;
  }
  combine_colours(call, [=] __device__(uint8_t red, uint8_t green, uint8_t blue) {
    if (index == 0) return red;
    return index == 1 ? green : blue;
  });
}

void grey(const CudaCall& call) {
  combine_colours(
      call, [] __device__(int red, int green, int blue) { return grey_of(red, green, blue); });
}

}  // namespace tilewave::detail::cuda
