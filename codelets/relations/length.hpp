#pragma once

#include "tilewave/codelets/objects/in_volumes.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave::detail {

/// A parameter that is given as `NAME-um` or as `NAME-px`.
struct GivenLength {
  static std::vector<Parameter> parameters(const std::string& name, const std::string& help) {
    return {{name + "-um", help + ", in micrometres", 0, 0, 1e9},
            {name + "-px", "the same in full-resolution pixels", 0, 0, 1e9}};
  }

  GivenLength(const Call& call, const std::string& name)
      : unit(call.number(name + "-um") > 0 ? "um" : "px"), value(call.number(name + '-' + unit)) {
    const ImageInfo& image = call.input(0).info();
    if (value == 0 || (unit == "um" && call.number(name + "-px") > 0))
      call.refuse("give one of " + name + "-um and " + name + "-px, above 0");
    const std::optional<Spacing> known =
        unit == "um" ? physical_spacing(image) : Spacing{image.scale.x, image.scale.y, 1};
    if (!known)
      call.refuse(
          "the size of the pixels, or of a volume's slices, is unknown; state it, or give " + name +
          "-px");
    spacing = *known;
  }

  std::string unit;
  double value;
  Spacing spacing{};  ///< Of the pixels, in that unit.
};

}  // namespace tilewave::detail
