#pragma once

#include <optional>

#include "tilewave/core/array.hpp"

namespace tilewave {

/// The offsets of the pixels that a filter looks at. A flat one treats a volume slice by slice.
class StructuringElement {
 public:
  /// Where the array is not 0. Its centre is at half its size, rounded down.
  explicit StructuringElement(Array members) : members_(std::move(members)) {}
  /// By the name of one of the functions below.
  StructuringElement(std::string shape, int radius) : shape_(std::move(shape)), radius_(radius) {}

  /// Of those that have no `members`.
  const std::string& shape() const { return shape_; }
  int radius() const { return radius_; }
  const std::optional<Array>& members() const { return members_; }

 private:
  std::string shape_;
  int radius_ = 0;
  std::optional<Array> members_;
};

/// |dx|, |dy| <= radius. To erode or dilate by it, or by the next four, takes a time that grows
/// only with the logarithm of the radius; in z, with the radius.
inline StructuringElement square(int radius) { return {"square", radius}; }
/// That, with |dx| + |dy| <= 14/9 of the radius, rounded.
inline StructuringElement octagon(int radius) { return {"octagon", radius}; }
/// |dx| + |dy| <= radius.
inline StructuringElement diamond(int radius) { return {"diamond", radius}; }
/// A pixel and the four beside it.
inline StructuringElement cross() { return diamond(1); }
/// |dx|, |dy|, |dz| <= radius.
inline StructuringElement cube(int radius) { return {"cube", radius}; }
/// dx² + dy² <= radius².
inline StructuringElement disc(int radius) { return {"disc", radius}; }
/// dx² + dy² + dz² <= radius².
inline StructuringElement ball(int radius) { return {"ball", radius}; }

}  // namespace tilewave
