#pragma once

#include <array>
#include <cmath>

namespace tilewave::detail {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;  ///< By rows.

constexpr Matrix identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

inline Vector operator*(double factor, const Vector& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
inline Vector operator+(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Vector operator-(const Vector& a, const Vector& b) { return a + -1 * b; }
inline double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Vector& a) { return std::sqrt(dot(a, a)); }
inline Vector unit(const Vector& a) { return 1 / length(a) * a; }
inline Vector cross_product(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Vector operator*(const Matrix& m, const Vector& a) {
  return {dot(m[0], a), dot(m[1], a), dot(m[2], a)};
}
inline Matrix transposed(const Matrix& m) {
  return {{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}};
}
inline Matrix operator*(const Matrix& a, const Matrix& b) {
  const Matrix columns = transposed(b);
  return {columns * a[0], columns * a[1], columns * a[2]};
}
inline Matrix inverse(const Matrix& m) {
  const double factor = 1 / dot(m[0], cross_product(m[1], m[2]));
  return transposed({factor * cross_product(m[1], m[2]), factor * cross_product(m[2], m[0]),
                     factor * cross_product(m[0], m[1])});
}

}  // namespace tilewave::detail
