#include "tilewave/codelets/point/colour.hpp"

#include <fmt/core.h>

#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation channel_operation({
    .name = "channel",
    .summary = "Takes one channel",
    .inputs = {{"image"}},
    .parameters = {{.name = "index", .help = "counted from 0", .lowest = 0, .whole = true}},
    .cost = 0.1,
    .build = [](const Call& call) -> Node {
      const PixelFormat format = call.image().format();
      const Index index = call.integer("index");
      if (index >= format.channels) {
        call.refuse(fmt::format("there is no channel {} in {}", index, to_string(format)));
      }
      if (format.channels == 1) return call.image();
      return call.emit(Pointwise{
          {format.type, 1}, std::bind_front(cpu::channel, index), bind_cuda<cuda::channel>(index)});
    },
});

const Operation grey_operation({
    .name = "grey",
    .summary = "Turns RGB into grey",
    .inputs = {{"image", {SampleType::uint8}, 3}},
    .cost = 0.2,
    .build =
        [](const Call& call) {
          return call.emit(Pointwise{grey_format, cpu::grey, bind_cuda<cuda::grey>()});
        },
});

}  // namespace

Image channel(const Image& image, int index) {
  return Image(channel_operation({image}, {{"index", index}}));
}

Image grey(const Image& rgb) { return Image(grey_operation({rgb})); }

}  // namespace tilewave
