#include "tilewave/codelets/morphology/element_rules.hpp"

#include "tilewave/codelets/rules.hpp"

namespace tilewave::detail {

std::vector<Parameter> element_parameters(const std::string& usual_shape) {
  return {{.name = "shape",
           .help = "of the structuring element",
           .fallback = usual_shape,
           .choices = {"square", "octagon", "diamond", "disc", "cube", "ball"}},
          {"radius", "of that shape, in pixels", 1, 0, 1000, true},
          array_parameter("element", "your own in its place, where this is not 0", 0)};
}

Arguments arguments_of(const StructuringElement& element) {
  if (!element.members()) return {{"shape", element.shape()}, {"radius", element.radius()}};
  if (taps_of(*element.members()).empty()) throw UsageError("a structuring element is all zeros");
  return {{"element", *element.members()}};
}

std::string shape_of(const Call& call) {
  return call.arguments().at("element").number() == 0 ? call.text("shape") : "";
}

std::optional<Index> diagonal_of(const Call& call) {
  const Index radius = call.integer("radius");
  const std::string shape = shape_of(call);
  if (shape == "square" || shape == "cube") return 2 * radius;
  if (shape == "octagon") return (14 * radius + 4) / 9;
  if (shape == "diamond") return radius;
  return std::nullopt;
}

Taps element_taps(const Call& call) {
  const std::string shape = shape_of(call);
  Taps taps = taps_of(call.array("element"));
  const auto check = [&] {
    if (taps.size() > UINT16_MAX) call.refuse("the element must have at most 65535 pixels");
  };
  const Index radius = call.integer("radius");
  const Index slices = shape == "cube" || shape == "ball" ? radius : 0;
  const std::optional<Index> diagonal = diagonal_of(call);
  for (Index z = -slices; z <= slices && !shape.empty(); ++z) {
    for (Index y = -radius; y <= radius; ++y) {
      for (Index x = -radius; x <= radius; ++x) {
        if (diagonal ? std::abs(x) + std::abs(y) <= *diagonal
                     : x * x + y * y + z * z <= radius * radius) {
          taps.push_back({{x, y, z}, 1});
        }
      }
      check();
    }
  }
  check();
  if (taps.empty()) call.refuse("the element is all zeros");
  return taps;
}

}  // namespace tilewave::detail
