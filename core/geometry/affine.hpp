#pragma once

#include <array>
#include <optional>

namespace tilewave {

/// Takes (x, y, z) to the products of its rows with (x, y, z, 1).
struct Affine {
  using Vector = std::array<double, 3>;

  static Affine scaling(const Vector& factors, const Vector& then_shift = {});

  constexpr double along(int axis, double x, double y, double z) const {
    return rows[axis][0] * x + (rows[axis][1] * y + (rows[axis][2] * z + rows[axis][3]));
  }
  /// How far a step of one along an axis goes.
  double stretch(int axis) const;
  /// None if it flattens space, or is not finite.
  std::optional<Affine> inverse() const;

  /// First `right`, then `left`.
  friend Affine operator*(const Affine& left, const Affine& right);
  friend bool operator==(const Affine&, const Affine&) = default;

  std::array<std::array<double, 4>, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
};

}  // namespace tilewave
