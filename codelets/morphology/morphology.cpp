#include "tilewave/codelets/morphology/morphology.hpp"

#include "tilewave/codelets/morphology/kernels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

Node emit_extremum(const Call& call, Extremum extremum) {
  const Index radius = call.integer("radius");
  Index diagonal = (14 * radius + 4) / 9;
  if (call.text("shape") == "square") diagonal = 2 * radius;
  if (call.text("shape") == "diamond") diagonal = radius;
  const Decomposition element = decompose_octagon(radius, diagonal);
  const PixelFormat format = call.image().format();
  return call.emit(Stencil{.format = format,
                           .halo = {radius, radius},
                           .outside = extremum == Extremum::minimum ? highest_value(format.type)
                                                                    : lowest_value(format.type),
                           .cpu = std::bind_front(cpu::extremum_filter, extremum, element),
                           .cuda = bind_cuda<cuda::extremum_filter>(extremum, element)});
}

Arguments arguments_of(const Call& call) {
  return {{"shape", call.text("shape")}, {"radius", call.number("radius")}};
}

Arguments arguments_of(const StructuringElement& element) {
  return {{"shape", element.shape()}, {"radius", element.radius()}};
}

Declaration morphological(std::string name, std::string summary, Node (*build)(const Call&)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {{"image"}},
          .parameters = {{.name = "shape",
                          .help = "of the structuring element",
                          .fallback = "octagon",
                          .choices = {"square", "octagon", "diamond"}},
                         {"radius", "of the structuring element, in pixels", 1, 0, 1000, true}},
          .cost = 0.4,
          .build = build};
}

const Operation erode_operation(morphological("erode", "Takes the lowest value around each pixel",
                                              [](const Call& call) {
                                                return emit_extremum(call, Extremum::minimum);
                                              }));

const Operation dilate_operation(
    morphological("dilate", "Takes the highest value around each pixel",
                  [](const Call& call) { return emit_extremum(call, Extremum::maximum); }));

const Operation open_operation(morphological(
    "open", "Removes bright details that the element does not fit in", [](const Call& call) {
      return dilate_operation({erode_operation({call.image()}, arguments_of(call))},
                              arguments_of(call));
    }));

const Operation close_operation(morphological(
    "close", "Removes dark details that the element does not fit in", [](const Call& call) {
      return erode_operation({dilate_operation({call.image()}, arguments_of(call))},
                             arguments_of(call));
    }));

}  // namespace

Image erode(const Image& image, const StructuringElement& element) {
  return Image(erode_operation({image}, arguments_of(element)));
}

Image dilate(const Image& image, const StructuringElement& element) {
  return Image(dilate_operation({image}, arguments_of(element)));
}

Image open(const Image& image, const StructuringElement& element) {
  return Image(open_operation({image}, arguments_of(element)));
}

Image close(const Image& image, const StructuringElement& element) {
  return Image(close_operation({image}, arguments_of(element)));
}

}  // namespace tilewave
