#include "tilewave/codelets/point/colour.hpp"

#include <fmt/ranges.h>

#include "tilewave/codelets/functors/built_in.hpp"
#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/point/spaces.hpp"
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
      std::vector<std::string> names = call.image().info().channel_names;
      if (!names.empty()) names = {names[index]};
      return call.emit(Pointwise{{format.type, 1},
                                 std::bind_front(cpu::channel, index),
                                 bind_cuda<cuda::channel>(index)},
                       names);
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

template <class To, class From, class Functor>
Declaration conversion(const std::string& name, const std::string& summary, double cost) {
  return {.name = name,
          .summary = summary,
          .inputs = {{"image", {format_of<From>().type}, 3}},
          .cost = cost,
          .build = [](const Call& call) {
            return call.emit(pointwise<To, From>(Functor()), no_names);
          }};
}

const Operation to_hsv(conversion<Colour, Rgb, ToHsv>(
    "rgb-to-hsv", "Gives the hue in degrees, and saturation and value from 0 to 1", 2));
const Operation from_hsv(conversion<Rgb, Colour, FromHsv>("hsv-to-rgb", "Undoes rgb-to-hsv", 3));
const Operation to_lab(conversion<Colour, Rgb, ToLab>("rgb-to-lab",
                                                      "Turns sRGB into CIE L*a*b* under D65", 18));
const Operation from_lab(conversion<Rgb, Colour, FromLab>("lab-to-rgb", "Undoes rgb-to-lab", 12));

}  // namespace

Image channel(const Image& image, int index) {
  return Image(channel_operation({image}, {{"index", index}}));
}

Image channel(const Image& image, const std::string& name) {
  const std::vector<std::string>& names = image.info().channel_names;
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return channel(image, static_cast<int>(found - names.begin()));
  throw UsageError(fmt::format(
      "channel: none is named {}; {}", name,
      names.empty() ? "they have no names" : fmt::format("there are {}", fmt::join(names, ", "))));
}

Image grey(const Image& rgb) { return Image(grey_operation({rgb})); }
Image rgb_to_hsv(const Image& rgb) { return to_hsv(rgb); }
Image hsv_to_rgb(const Image& hsv) { return from_hsv(hsv); }
Image rgb_to_lab(const Image& rgb) { return to_lab(rgb); }
Image lab_to_rgb(const Image& lab) { return from_lab(lab); }

}  // namespace tilewave
