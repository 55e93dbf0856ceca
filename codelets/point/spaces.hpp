#pragma once

#include <array>

#include "tilewave/codelets/point/calculation.hpp"

/// Colours in other spaces than sRGB, for the CPU and the GPU alike.
namespace tilewave::detail {

using Rgb = std::array<std::uint8_t, 3>;
using Colour = std::array<float, 3>;

struct ToHsv {
  TILEWAVE_HOST_DEVICE Colour operator()(Rgb rgb) const {
    const float red = rgb[0];
    const float green = rgb[1];
    const float blue = rgb[2];
    const float top = std::max(red, std::max(green, blue));
    const float range = top - std::min(red, std::min(green, blue));
    const float from_red = green - blue + (green < blue ? 6 * range : 0);
    const float otherwise = top == green ? blue - red + 2 * range : red - green + 4 * range;
    return {60 * (top == red ? from_red : otherwise) / std::max(range, 1.0F),
            range / std::max(top, 1.0F), top / 255};
  }
};

struct FromHsv {
  TILEWAVE_HOST_DEVICE Rgb operator()(Colour hsv) const {
    return {level(hsv, 5), level(hsv, 3), level(hsv, 1)};
  }

  TILEWAVE_HOST_DEVICE static std::uint8_t level(Colour hsv, float lead) {
    const float turned = lead + hsv[0] / 60;
    const float sixths = turned - 6 * std::floor(turned / 6);
    const float drop = std::max(0.0F, std::min(std::min(sixths, 4 - sixths), 1.0F));
    return narrow<std::uint8_t>(255 * hsv[2] * (1 - hsv[1] * drop));
  }
};

/// CIE 1976, under D65.
struct Lab {
  static constexpr double knee = 6.0 / 29;
  static constexpr double slope = 1 / (3 * knee * knee);

  TILEWAVE_HOST_DEVICE static double raised(double x, double exponent) {
    return exponential(exponent * logarithm(x));
  }
};

struct ToLab : Lab {
  TILEWAVE_HOST_DEVICE Colour operator()(Rgb rgb) const {
    const double red = linear(rgb[0] / 255.0);
    const double green = linear(rgb[1] / 255.0);
    const double blue = linear(rgb[2] / 255.0);
    const double x = felt((0.412453 * red + 0.357580 * green + 0.180423 * blue) / 0.95047);
    const double y = felt(0.212671 * red + 0.715160 * green + 0.072169 * blue);
    const double z = felt((0.019334 * red + 0.119193 * green + 0.950227 * blue) / 1.08883);
    return {static_cast<float>(116 * y - 16), static_cast<float>(500 * (x - y)),
            static_cast<float>(200 * (y - z))};
  }

  TILEWAVE_HOST_DEVICE static double linear(double value) {
    return value > 0.04045 ? raised((value + 0.055) / 1.055, 2.4) : value / 12.92;
  }
  TILEWAVE_HOST_DEVICE static double felt(double share) {
    return share > knee * knee * knee ? raised(share, 1.0 / 3) : share * slope + 4.0 / 29;
  }
};

struct FromLab : Lab {
  TILEWAVE_HOST_DEVICE Rgb operator()(Colour lab) const {
    const double lightness = (lab[0] + 16.0) / 116;
    const double x = 0.95047 * share(lightness + lab[1] / 500.0);
    const double y = share(lightness);
    const double z = 1.08883 * share(lightness - lab[2] / 200.0);
    return {level(3.24048134 * x - 1.53715152 * y - 0.49853633 * z),
            level(-0.96925495 * x + 1.87599000 * y + 0.04155593 * z),
            level(0.05564664 * x - 0.20404134 * y + 1.05731107 * z)};
  }

  TILEWAVE_HOST_DEVICE static double share(double felt) {
    return felt > knee ? felt * felt * felt : (felt - 4.0 / 29) / slope;
  }
  TILEWAVE_HOST_DEVICE static std::uint8_t level(double linear) {
    return narrow<std::uint8_t>(
        255 * (linear > 0.0031308 ? 1.055 * raised(linear, 1 / 2.4) - 0.055 : 12.92 * linear));
  }
};

}  // namespace tilewave::detail
