#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// A small block of numbers, such as a kernel or a table: one row, several rows, or several slices.
class Array {
 public:
  /// The values are in raster order. Like the others, this throws a `UsageError` if there are
  /// none, or if they do not fill the block.
  Array(Size size, std::vector<double> values);
  Array(const std::vector<double>& row);  // NOLINT(google-explicit-constructor): a row is an array.
  Array(std::initializer_list<double> row) : Array(std::vector(row)) {}
  Array(std::initializer_list<std::initializer_list<double>> rows);

  /// Commas or spaces part numbers, semicolons or line ends rows, and slashes slices.
  static Array parse(std::string_view text);
  std::string text() const;

  Size size() const { return size_; }
  const std::vector<double>& values() const { return values_; }
  double at(Point place) const {
    return values_.at((place.z * size_.height + place.y) * size_.width + place.x);
  }

 private:
  Size size_;
  std::vector<double> values_;
};

}  // namespace tilewave
