#include "tilewave/codelets/filters/convolve.hpp"

#include <numeric>

#include "tilewave/codelets/filters/taps.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation convolve_operation({
    .name = "convolve",
    .summary = "Convolves with any kernel, as float32",
    .inputs = {{"image", numeric_types()}},
    .parameters = with_border({array_parameter("kernel", "the weights")}),
    .cost =
        [](const Call& call) {
          return channels_of(call) *
                 (1 + 0.1 * static_cast<double>(taps_of(call.array("kernel")).size()));
        },
    .build = [](const Call& call) -> Node {
      const PixelFormat format = call.image().format();
      if (format.type != SampleType::float32)
        return call.again({cast(call.image(), SampleType::float32)});
      if (call.array("kernel").values() == std::vector{1.0}) return call.image();
      Taps taps = mirrored(taps_of(call.array("kernel")));
      if (taps.empty()) taps.push_back({});
      return call.emit(fold_taps(Fold::sum, taps, format, border_of(call)));
    },
});

const Operation separable_operation({
    .name = "convolve-separable",
    .summary = "Convolves along each axis in turn, as float32",
    .inputs = {{"image", numeric_types()}},
    .parameters = with_border({array_parameter("along-x", "a row of weights", 1),
                               array_parameter("along-y", "a row of weights", 1),
                               array_parameter("along-z", "a row of weights", 1)}),
    .build = [](const Call& call) -> Node {
      Image image = call.image();
      Border border = border_of(call);
      for (const auto& [name, axis] : {std::pair{"along-x", &Size::width},
                                       {"along-y", &Size::height},
                                       {"along-z", &Size::depth}}) {
        const Array row = call.array(name);
        if (row.size().pixels() != row.size().width)
          call.refuse(std::string(name) + " must be one row");
        Size size{1, 1};
        size.*axis = row.size().width;
        image = convolve(image, {size, row.values()}, border);
        // The border has been convolved too.
        border.value *= std::accumulate(row.values().begin(), row.values().end(), 0.0);
      }
      return image;
    },
});

}  // namespace

Image convolve(const Image& image, const Array& kernel, const Border& border) {
  return Image(convolve_operation({image}, with_border(border, {{"kernel", kernel}})));
}

Image convolve_separable(const Image& image, const Array& along_x, const Array& along_y,
                         const Array& along_z, const Border& border) {
  return Image(separable_operation(
      {image},
      with_border(border, {{"along-x", along_x}, {"along-y", along_y}, {"along-z", along_z}})));
}

}  // namespace tilewave
