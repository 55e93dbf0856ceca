#include "tilewave/core/geometry/affine.hpp"

#include <cmath>

namespace tilewave {

Affine Affine::scaling(const Vector& factors, const Vector& then_shift) {
  Affine map;
  for (int axis = 0; axis < 3; ++axis) {
    map.rows[axis][axis] = factors[axis];
    map.rows[axis][3] = then_shift[axis];
  }
  return map;
}

double Affine::stretch(int axis) const {
  return std::hypot(rows[0][axis], rows[1][axis], rows[2][axis]);
}

std::optional<Affine> Affine::inverse() const {
  const auto cofactor = [this](int row, int column) {
    const auto at = [&](int down, int right) {
      return rows[(row + down) % 3][(column + right) % 3];
    };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  double determinant = 0;
  for (int column = 0; column < 3; ++column) determinant += rows[0][column] * cofactor(0, column);
  Affine back;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      back.rows[row][column] = cofactor(column, row) / determinant;
      back.rows[row][3] -= back.rows[row][column] * rows[column][3];
    }
    if (!std::isfinite(back.rows[row][3]) || !std::isfinite(determinant)) return std::nullopt;
  }
  return back;
}

Affine operator*(const Affine& left, const Affine& right) {
  Affine both;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      double& sum = both.rows[row][column] = column == 3 ? left.rows[row][3] : 0;
      for (int step = 0; step < 3; ++step) sum += left.rows[row][step] * right.rows[step][column];
    }
  }
  return both;
}

}  // namespace tilewave
