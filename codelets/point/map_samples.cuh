#pragma once

#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/core/cuda/wide_access.cuh"
#include "tilewave/graph/patterns/kernel.hpp"

/// The loops of point kernels. Their functions take a sample of the first input and one of the
/// last, which are the same if there is only one.
namespace tilewave::detail::cuda {

/// Sets each sample of the output, or each word of a binary one, to `function(a, b)`.
template <class T, class Function>
void map_samples(const CudaCall& call, Function function) {
  constexpr int count = sizeof(uint4) / sizeof(T);
  const View output = call.output;
  const ConstView first = call.inputs.front();
  const ConstView last = call.inputs.back();
  const Index length = output.format.row_bytes(output.width()) / sizeof(T);
  const Size packs{divide_up(length, count), output.height(), output.depth()};
  for_each_item(call.gpu, packs, [=] __device__(Point item) {
    const Index x = item.x * count;
    Pack<T, count> a(first.row<T>(item.y, item.z) + x, length - x);
    const Pack<T, count> b(last.row<T>(item.y, item.z) + x, length - x);
#pragma unroll
    for (int at = 0; at < count; ++at) a.samples[at] = function(a.samples[at], b.samples[at]);
    a.store(output.row<T>(item.y, item.z) + x, length - x);
  });
}

/// Sets each bit of the output to `test(a, b)`.
template <class T, class Test>
void test_samples(const CudaCall& call, Test test) {
  constexpr int count = 16;
  const View output = call.output;
  const ConstView first = call.inputs.front();
  const ConstView last = call.inputs.back();
  const Size packs{divide_up(output.width(), count), output.height(), output.depth()};
  for_each_item(call.gpu, packs, [=] __device__(Point item) {
    const Index x = item.x * count;
    const Pack<T, count> a(first.row<T>(item.y, item.z) + x, output.width() - x);
    const Pack<T, count> b(last.row<T>(item.y, item.z) + x, output.width() - x);
    unsigned bits = 0;
#pragma unroll
    for (int at = 0; at < count; ++at) bits |= test(a.samples[at], b.samples[at]) ? 1U << at : 0;
    output.row<std::uint16_t>(item.y, item.z)[item.x] = bits;
  });
}

}  // namespace tilewave::detail::cuda
