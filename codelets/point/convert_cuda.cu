#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail::cuda {
namespace {

Size samples_of(const View& view) {
  return {view.width() * view.format.channels, view.height(), view.depth()};
}

template <class To, class From>
void convert_samples(ConstView input, View output, Gpu& gpu) {
  for_each_item(gpu, samples_of(output), [=] __device__(Point at) {
    output.row<To>(at.y, at.z)[at.x] = narrow<To>(input.row<From>(at.y, at.z)[at.x]);
  });
}

template <class To>
void convert_bits(ConstView input, View output, Gpu& gpu) {
  for_each_item(gpu, samples_of(output), [=] __device__(Point at) {
    output.row<To>(at.y, at.z)[at.x] = bits::test(input.row<Word>(at.y, at.z), at.x) ? 1 : 0;
  });
}

template <class To>
void look_up_samples(ConstView table, ConstView input, View output, Gpu& gpu) {
  const To* entries =
      gpu.upload<To>({table.row<To>(0), static_cast<std::size_t>(table.width())}).data();
  const Index last = table.width() - 1;
  for_each_item(gpu, samples_of(output), [=] __device__(Point at) {
    const Index value = input.format.type == SampleType::uint8
                            ? input.row<std::uint8_t>(at.y, at.z)[at.x]
                            : input.row<std::uint16_t>(at.y, at.z)[at.x];
    output.row<To>(at.y, at.z)[at.x] = entries[std::min(value, last)];
  });
}

template <class T>
void choose_samples(ConstView mask, ConstView first, ConstView second, View output, Gpu& gpu) {
  for_each_item(gpu, samples_of(output), [=] __device__(Point at) {
    const int x = static_cast<int>(at.x) / output.format.channels;
    const T* row = bits::test(mask.row<Word>(at.y, at.z), x) ? first.row<T>(at.y, at.z)
                                                             : second.row<T>(at.y, at.z);
    output.row<T>(at.y, at.z)[at.x] = row[at.x];
  });
}

template <class T>
void join_samples(ConstView first, ConstView second, View output, Gpu& gpu) {
  for_each_item(gpu, samples_of(output), [=] __device__(Point at) {
    const int x = static_cast<int>(at.x) / output.format.channels;
    const int channel = static_cast<int>(at.x) % output.format.channels;
    const int before = first.format.channels;
    output.row<T>(at.y, at.z)[at.x] =
        channel < before ? first.row<T>(at.y, at.z)[x * before + channel]
                         : second.row<T>(at.y, at.z)[x * second.format.channels + channel - before];
  });
}

}  // namespace

void convert(const CudaCall& call) {
  const ConstView input = call.inputs[0];
  visit_sample_type(call.output.format.type, [&]<class To>(To) {
    if (input.format.is_binary()) return convert_bits<To>(input, call.output, call.gpu);
    visit_sample_type(input.format.type, [&]<class From>(From) {
      convert_samples<To, From>(input, call.output, call.gpu);
    });
  });
}

void look_up(const Raster& table, const CudaCall& call) {
  visit_sample_type(call.output.format.type, [&]<class To>(To) {
    look_up_samples<To>(table.view(), call.inputs[0], call.output, call.gpu);
  });
}

void choose(const CudaCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) {
    choose_samples<T>(call.inputs[0], call.inputs[1], call.inputs[2], call.output, call.gpu);
  });
}

void join_channels(const CudaCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) {
    join_samples<T>(call.inputs[0], call.inputs[1], call.output, call.gpu);
  });
}

}  // namespace tilewave::detail::cuda
