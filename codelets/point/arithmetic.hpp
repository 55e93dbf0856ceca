#pragma once

#include "tilewave/graph/node.hpp"

/// Arithmetic on images of any numeric type and any number of channels. Two images must agree in
/// both, and the result keeps them; `cast` first to compute in another type.
///
/// An integer result is the exact one, rounded with halves upwards, and then saturated. So x / 0 is
/// an extreme of the type, and 0 / 0, like any NaN, is 0. Floats follow IEEE 754.
namespace tilewave {

/// The other side of an operator: a number, or the first number of a statistic.
class Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor): operands are written as plain values.
  Operand(double number) : number_(number) {}
  Operand(const Statistic& statistic) : statistic_(statistic) {}
  // NOLINTEND(google-explicit-constructor)

  double number() const { return number_; }
  const std::optional<Statistic>& statistic() const { return statistic_; }

 private:
  double number_ = 0;
  std::optional<Statistic> statistic_;
};

Image operator+(const Image& a, const Image& b);
Image operator-(const Image& a, const Image& b);
Image operator*(const Image& a, const Image& b);
Image operator/(const Image& a, const Image& b);
Image operator+(const Image& a, const Operand& b);
Image operator-(const Image& a, const Operand& b);
Image operator*(const Image& a, const Operand& b);
Image operator/(const Image& a, const Operand& b);
Image operator+(const Operand& a, const Image& b);
Image operator-(const Operand& a, const Image& b);
Image operator*(const Operand& a, const Image& b);
Image operator/(const Operand& a, const Image& b);

/// NaN wins in these.
Image minimum(const Image& a, const Image& b);
Image maximum(const Image& a, const Image& b);
Image minimum(const Image& a, const Operand& b);
Image maximum(const Image& a, const Operand& b);
Image clamp(const Image& image, const Operand& lowest, const Operand& highest);

Image replace_nan(const Image& image, double value);
Image abs(const Image& image);
/// Mirrors the type's range: 255 - v for `uint8`, -1 - v for signed integers, -v for `float32`. It
/// takes masks too.
Image invert(const Image& image);

/// These cast to `float32` first, and are within one unit of its last place.
Image sqrt(const Image& image);
Image log(const Image& image);
Image exp(const Image& image);
Image pow(const Image& image, double exponent);

}  // namespace tilewave
