#pragma once

#include "tilewave/codelets/stain/matrix.hpp"
#include "tilewave/core/pixels/pixel.hpp"

/// Colour maps that go through optical densities. Tables stand in for logarithms and powers, whose
/// last bits would differ between devices.
namespace tilewave::detail {

/// -log10(value / 255), where 0 counts as 1.
inline double density_of(double value) { return -std::log10(std::max(value, 1.0) / 255); }

using Floats = std::array<float, 3>;

TILEWAVE_HOST_DEVICE inline float clamped(float value, float lowest, float highest) {
  const float raised = value > lowest ? value : lowest;
  return raised < highest ? raised : highest;
}

TILEWAVE_HOST_DEVICE inline std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(clamped(value + 0.5F, 0, 255));
}

/// A matrix, then an offset.
class Mixing {
 public:
  explicit Mixing(const Matrix& matrix, const Vector& offset = {});

  TILEWAVE_HOST_DEVICE float row(int index, const Floats& of) const {
    const std::array<float, 4>& weights = rows_[index];
    return weights[0] * of[0] + weights[1] * of[1] + weights[2] * of[2] + weights[3];
  }
  TILEWAVE_HOST_DEVICE Floats operator()(const Floats& of) const {
    return {row(0, of), row(1, of), row(2, of)};
  }

 private:
  std::array<std::array<float, 4>, 3> rows_{};
};

class DensityTables {
 public:
  static const DensityTables& get();

  TILEWAVE_HOST_DEVICE Floats densities(const std::uint8_t* rgb) const {
    return {densities_[rgb[0]], densities_[rgb[1]], densities_[rgb[2]]};
  }
  TILEWAVE_HOST_DEVICE float density(float light) const { return between(densities_, light); }
  TILEWAVE_HOST_DEVICE float light(float density) const {
    return between(lights_, density * steps_per_density + steps_below_zero);
  }

 private:
  using Table = std::array<float, 257>;
  static constexpr int steps_per_density = 88;
  static constexpr int steps_below_zero = 32;

  DensityTables();
  TILEWAVE_HOST_DEVICE static float between(const Table& table, float place) {
    const float within = clamped(place, 0, 255);
    const int below = static_cast<int>(within);
    return table[below] + (table[below + 1] - table[below]) * (within - static_cast<float>(below));
  }

  Table densities_{};
  Table lights_{};
};

struct DensitySum {
  using Sample = std::uint8_t;
  static constexpr PixelFormat format = grey_format;

  TILEWAVE_HOST_DEVICE void operator()(const std::uint8_t* rgb, Sample* result) const {
    *result = level_of(sum_of(rgb));
  }
  TILEWAVE_HOST_DEVICE int sum_of(const std::uint8_t* rgb) const {
    return terms[0][rgb[0]] + terms[1][rgb[1]] + terms[2][rgb[2]];
  }
  TILEWAVE_HOST_DEVICE static Sample level_of(int sum) {
    const int raised = sum < 0 ? 0 : sum >> 8;
    return static_cast<Sample>(raised > 255 ? 255 : raised);
  }

  /// What each value of each channel adds, in 256ths.
  std::array<std::array<int, 256>, 3> terms;
};

struct Unmixing {
  using Sample = float;
  static constexpr PixelFormat format{SampleType::float32, 3};

  TILEWAVE_HOST_DEVICE void operator()(const std::uint8_t* rgb, Sample* result) const {
    for (int stain = 0; stain < 3; ++stain) result[stain] = unmix.row(stain, tables.densities(rgb));
  }

  Mixing unmix;
  DensityTables tables = DensityTables::get();
};

/// Changes the densities of red, green and blue.
struct Remixing {
  using Sample = std::uint8_t;
  static constexpr PixelFormat format = rgb_format;

  TILEWAVE_HOST_DEVICE void operator()(const std::uint8_t* rgb, Sample* result) const {
    const Floats mixed = remix(tables.densities(rgb));
    for (int colour = 0; colour < 3; ++colour)
      result[colour] = to_byte(tables.light(mixed[colour]));
  }

  Mixing remix;
  DensityTables tables = DensityTables::get();
};

/// Changes the densities of what the eye's three kinds of cone see.
struct ConeRemixing {
  using Sample = std::uint8_t;
  static constexpr PixelFormat format = rgb_format;

  TILEWAVE_HOST_DEVICE void operator()(const std::uint8_t* rgb, Sample* result) const {
    Floats cones = to_cones(
        {static_cast<float>(rgb[0]), static_cast<float>(rgb[1]), static_cast<float>(rgb[2])});
    for (float& cone : cones) cone = tables.density(cone);
    cones = remix(cones);
    for (float& cone : cones) cone = tables.light(cone);
    for (int colour = 0; colour < 3; ++colour)
      result[colour] = to_byte(from_cones.row(colour, cones));
  }

  Mixing to_cones;
  Mixing remix;
  Mixing from_cones;
  DensityTables tables = DensityTables::get();
};

}  // namespace tilewave::detail
