#include "tilewave/codelets/functors/pixels.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/point/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

template <class To, class From>
void convert_samples(const KernelCall& call) {
  const ConstView& input = call.inputs[0];
  const Index count = input.width() * input.format.channels;
  auto* flags = call.scratch.array<std::uint8_t>(round_up(input.width(), 8)).data();
  vectorised([&] {
    for_each_row(input, [&, count](Index y, Index z) {
      const From* from = input.row<From>(y, z);
      if constexpr (std::is_same_v<From, std::uint8_t>) {
        if (input.format.is_binary()) {
          unpack_row(input.row<Word>(y, z), count, flags);
          from = flags;
        }
      }
      std::transform(from, from + count, call.output.row<To>(y, z),
                     [](From value) { return narrow<To>(value); });
    });
  });
}

template <class To, class From>
void look_up_samples(const ConstView& table, const KernelCall& call) {
  vectorised([&] {
    const Index count = call.output.width() * call.output.format.channels;
    const auto last = narrow<From>(table.width() - 1);
    for_each_row(call.output, [&](Index y, Index z) {
      const From* from = call.inputs[0].row<From>(y, z);
      std::transform(from, from + count, call.output.row<To>(y, z),
                     [last, entries = table.row<To>(0)](From value) {
                       return entries[std::min(value, last)];
                     });
    });
  });
}

template <class T>
void choose_samples(const KernelCall& call) {
  const Index width = call.output.width();
  const Index channels = call.output.format.channels;
  auto* flags = call.scratch.array<std::uint8_t>(round_up(width, 8) * channels).data();
  vectorised([&] {
    for_each_row(call.output, [&, width, channels, flags](Index y, Index z) {
      unpack_row(call.inputs[0].row<Word>(y, z), width, flags);
      for (Index x = width - 1; x >= 0 && channels > 1; --x) {
        std::fill_n(flags + x * channels, channels, std::uint8_t{flags[x]});
      }
      const T* first = call.inputs[1].row<T>(y, z);
      const T* second = call.inputs[2].row<T>(y, z);
      T* result = call.output.row<T>(y, z);
      for (Index x = 0; x < width * channels; ++x) {
        const T a = first[x];
        const T b = second[x];
        result[x] = flags[x] != 0 ? a : b;
      }
    });
  });
}

template <class T>
void join_samples(const KernelCall& call) {
  const Index width = call.output.width();
  const Index channels = call.output.format.channels;
  for_each_row(call.output, [&](Index y, Index z) {
    T* to = call.output.row<T>(y, z);
    for (const ConstView& input : call.inputs) {
      const Index own = input.format.channels;
      for (Index channel = 0; channel < own; ++channel, ++to) {
        const T* from = input.row<T>(y, z) + channel;
        for (Index x = 0; x < width; ++x) to[x * channels] = from[x * own];
      }
    }
  });
}

}  // namespace

void convert(const KernelCall& call) {
  const PixelFormat from = call.inputs[0].format;
  visit_sample_type(call.output.format.type, [&]<class To>(To) {
    visit_sample_type(from.is_binary() ? SampleType::uint8 : from.type,
                      [&]<class From>(From) { convert_samples<To, From>(call); });
  });
}

void look_up(const Raster& table, const KernelCall& call) {
  visit_sample_type(call.output.format.type, [&]<class To>(To) {
    if (call.inputs[0].format.type == SampleType::uint8) {
      look_up_samples<To, std::uint8_t>(table.view(), call);
    } else {
      look_up_samples<To, std::uint16_t>(table.view(), call);
    }
  });
}

void choose(const KernelCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) { choose_samples<T>(call); });
}

void join_channels(const KernelCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) { join_samples<T>(call); });
}

}  // namespace tilewave::detail::cpu
