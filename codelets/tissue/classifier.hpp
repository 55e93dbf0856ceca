#pragma once

#include <array>

#include "tilewave/core/pixels/pixel.hpp"

namespace tilewave::detail {

/// A colour map that tells how much a pixel of an overview looks like stain and like ink, and
/// how many 256ths it absorbs of its darkest colour.
struct TissueClassifier {
  using Sample = std::uint8_t;
  static constexpr PixelFormat format{SampleType::uint8, 3};

  /// No colour of what a scanner has filled with black is brighter.
  static constexpr int blackest = 6;

  enum Stain : Sample { bare, grey, coloured, black };
  /// Green and blue ink are unlike any tissue. Red and black ink must be thick to be told from it.
  enum Ink : Sample { no_ink, faint_ink, red_or_black, green_or_blue };

  TILEWAVE_HOST_DEVICE void operator()(const std::uint8_t* rgb, Sample* result) const {
    const auto absorbed = [&](int colour) { return 256 - 256 * rgb[colour] / glass[colour]; };
    const auto on_white = [&](int colour) {
      return std::min(255, 243 * rgb[colour] / glass[colour]);
    };
    const bool is_black = rgb[0] <= blackest && rgb[1] <= blackest && rgb[2] <= blackest;
    const Stain stain = stain_of(absorbed(0), absorbed(1), absorbed(2));
    // Where no glass shows, there is no dust to tell from tissue.
    result[0] = is_black ? black : stain == grey && sees_glass == 0 ? coloured : stain;
    result[1] = is_black ? no_ink : ink_of(on_white(0), on_white(1), on_white(2));
    const int most = std::max(absorbed(0), std::max(absorbed(1), absorbed(2)));
    result[2] = static_cast<Sample>(is_black ? 0 : std::min(std::max(most, 0), 255));
  }

  /// From the 256ths of each colour that are absorbed.
  TILEWAVE_HOST_DEVICE static Stain stain_of(int red, int green, int blue) {
    if (red <= 8 && green <= 8 && blue <= 8) return bare;
    const int tint = green - (red < blue ? red : blue);
    const bool is_pink_or_purple =
        green >= red && green - blue >= 3 && tint >= 4 && 6 * tint >= green;
    const bool is_blue = red > green && green >= blue && red - blue >= 5 && 4 * (red - blue) >= red;
    const bool is_brown = blue > 24 && blue >= green && green > red && 4 * (blue - red) >= blue;
    return is_pink_or_purple || is_blue || is_brown ? coloured : grey;
  }

  TILEWAVE_HOST_DEVICE static Ink ink_of(int red, int green, int blue) {
    const bool is_green =
        green - red > 20 && 5 * (green - red) > 255 - red && 2 * (blue - green) < green - red;
    const bool is_blue = blue - red > 100 && green + 10 >= red && blue - green > 50;
    if (is_green || is_blue) return green_or_blue;
    const int brightest = std::max(red, std::max(green, blue));
    const int spread = brightest - std::min(red, std::min(green, blue));
    const int redness = red - green;
    if (redness > 130 && 3 * (blue - green) < redness && green < 80) return red_or_black;
    if (brightest < 100 && spread < 40 && red - blue < 20 && blue - red < 12) return red_or_black;
    const bool is_reddish = redness > 90 && 2 * (blue - green) < redness && green < 120;
    const bool is_blackish = brightest < 125 && spread < 55 && red - blue < 30 && blue - red < 15;
    return is_reddish || is_blackish || (redness < -5 && red < 130) ? faint_ink : no_ink;
  }

  std::array<int, 3> glass;
  int sees_glass;
};

/// A colour map with a table for each of red, green and blue.
struct ColourTables {
  using Sample = std::uint8_t;
  static constexpr PixelFormat format{SampleType::uint8, 3};

  TILEWAVE_HOST_DEVICE void operator()(const std::uint8_t* rgb, Sample* result) const {
    for (int colour = 0; colour < 3; ++colour) result[colour] = tables[colour][rgb[colour]];
  }

  std::array<std::array<Sample, 256>, 3> tables;
};

}  // namespace tilewave::detail
