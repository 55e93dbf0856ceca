#pragma once

#include <map>
#include <optional>
#include <variant>

#include "tilewave/core/array.hpp"
#include "tilewave/core/geometry/polygons.hpp"
#include "tilewave/core/resource.hpp"

namespace tilewave {

/// The value of a parameter: a number, a named choice, an array, polygons or a resource. Text may
/// also spell a number or an array, or name a file, until its `Parameter` has read it.
class Argument {
 public:
  // NOLINTBEGIN(google-explicit-constructor): arguments are written as plain values.
  template <class Number>
  requires std::is_arithmetic_v<Number> Argument(Number number)
      : value_(static_cast<double>(number)) {}
  Argument(std::string text) : value_(std::move(text)) {}
  Argument(const char* text) : value_(text) {}
  Argument(Array array) : value_(std::move(array)) {}
  Argument(std::vector<Polygon> polygons) : value_(std::move(polygons)) {}
  Argument(Resource resource) : value_(std::move(resource)) {}
  Argument(Connectivity connectivity) : value_(std::to_string(static_cast<int>(connectivity))) {}
  // NOLINTEND(google-explicit-constructor)

  /// Text counts if it spells a number.
  std::optional<double> number() const;
  /// It tells any two values apart. Polygons and resources give their hashes.
  std::string text() const;
  /// These are null for any other value.
  const Array* array() const { return std::get_if<Array>(&value_); }
  const std::vector<Polygon>* polygons() const {
    return std::get_if<std::vector<Polygon>>(&value_);
  }
  const Resource* resource() const { return std::get_if<Resource>(&value_); }

 private:
  std::variant<double, std::string, Array, std::vector<Polygon>, Resource> value_;
};

using Arguments = std::map<std::string, Argument>;

}  // namespace tilewave
