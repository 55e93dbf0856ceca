#include "tilewave/codelets/components/components.hpp"
#include "tilewave/codelets/functors/built_in.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/codelets/wavefront/functors.hpp"
#include "tilewave/codelets/wavefront/reconstruct.hpp"

namespace tilewave {
namespace {

using namespace detail;

Declaration on_grey(std::string name, std::string summary, std::vector<Parameter> parameters,
                    Connectivity usual, std::function<Image(const Image&, const Call&)> build) {
  parameters.push_back(connectivity_parameter(usual, "the pixels"));
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {grey_input()},
          .parameters = std::move(parameters),
          .build = [compose = std::move(build)](const Call& call) {
            return compose(call.image(), call);
          }};
}

const Operation h_maxima_operation(
    on_grey("h-maxima", "Lowers every peak by a height, which levels the lesser ones",
            {{.name = "height", .help = "in the image's values; whole for integers", .lowest = 0}},
            Connectivity::eight, [](const Image& image, const Call& call) {
              return reconstruct(image - call.number("height"), image, connectivity_of(call));
            }));

const Operation h_minima_operation(
    on_grey("h-minima", "Raises every basin by a depth, which fills the lesser ones",
            {{.name = "depth", .help = "in the image's values; whole for integers", .lowest = 0}},
            Connectivity::eight, [](const Image& image, const Call& call) {
              return invert(h_maxima(invert(image), call.number("depth"), connectivity_of(call)));
            }));

const Operation just_below(step_of("just-below", 1, 0.3, [](const Call& call) {
  return call.emit(pointwise<float, float>(JustBelow()));
}));

Image peaks_of(const Image& image, const Call& call) {
  const Image lowered = image.format().type == SampleType::float32 ? just_below(image) : image - 1;
  return (image > reconstruct(lowered, image, connectivity_of(call))) & (image > minimum(image));
}

const Operation maxima_operation(on_grey("regional-maxima",
                                         "Marks the plateaus that have only lower neighbours", {},
                                         Connectivity::eight, peaks_of));

const Operation minima_operation(
    on_grey("regional-minima", "Marks the plateaus that have only higher neighbours", {},
            Connectivity::eight,
            [](const Image& image, const Call& call) { return peaks_of(invert(image), call); }));

const Operation hysteresis_operation(on_grey(
    "hysteresis", "Marks what is above a low threshold, and connected to what is above a high one",
    {{"low", "threshold"}, {"high", "threshold"}}, Connectivity::four,
    [](const Image& image, const Call& call) {
      if (call.number("high") < call.number("low")) call.refuse("high is below low");
      return select_seeded(image > call.number("low"), image > call.number("high"),
                           connectivity_of(call));
    }));

}  // namespace

Image h_maxima(const Image& image, double height, Connectivity connectivity) {
  return Image(h_maxima_operation({image}, {{"height", height}, {"connectivity", connectivity}}));
}

Image h_minima(const Image& image, double depth, Connectivity connectivity) {
  return Image(h_minima_operation({image}, {{"depth", depth}, {"connectivity", connectivity}}));
}

Image regional_maxima(const Image& image, Connectivity connectivity) {
  return Image(maxima_operation({image}, {{"connectivity", connectivity}}));
}

Image regional_minima(const Image& image, Connectivity connectivity) {
  return Image(minima_operation({image}, {{"connectivity", connectivity}}));
}

Image hysteresis(const Image& image, double low, double high, Connectivity connectivity) {
  return Image(hysteresis_operation(
      {image}, {{"low", low}, {"high", high}, {"connectivity", connectivity}}));
}

}  // namespace tilewave
