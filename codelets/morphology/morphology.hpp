#pragma once

#include "tilewave/graph/node.hpp"

/// Flat morphology on any type, channel by channel and slice by slice. Pixels beyond the image
/// never win.
namespace tilewave {

/// The offsets with |dx|, |dy| <= radius that are not cut off at the corners.
class StructuringElement {
 public:
  const std::string& shape() const { return shape_; }
  int radius() const { return radius_; }

 private:
  friend StructuringElement square(int radius);
  friend StructuringElement octagon(int radius);
  friend StructuringElement diamond(int radius);
  StructuringElement(std::string shape, int radius) : shape_(std::move(shape)), radius_(radius) {}

  std::string shape_;
  int radius_;
};

inline StructuringElement square(int radius) { return {"square", radius}; }
/// |dx| + |dy| <= 14/9 of the radius, rounded.
inline StructuringElement octagon(int radius) { return {"octagon", radius}; }
/// |dx| + |dy| <= radius.
inline StructuringElement diamond(int radius) { return {"diamond", radius}; }
/// A pixel and the four beside it.
inline StructuringElement cross() { return diamond(1); }

Image erode(const Image& image, const StructuringElement& element);
Image dilate(const Image& image, const StructuringElement& element);
/// Erodes, then dilates.
Image open(const Image& image, const StructuringElement& element);
/// Dilates, then erodes.
Image close(const Image& image, const StructuringElement& element);

}  // namespace tilewave
