#include "tilewave/core/geometry.hpp"

#include <fmt/core.h>

namespace tilewave {

Box hull(const Box& a, const Box& b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  return {min_per_axis(a.begin, b.begin), max_per_axis(a.end, b.end)};
}

std::vector<Box> difference(const Box& box, const Box& hole) {
  const Box inner = intersection(box, hole);
  if (inner.empty()) return box.empty() ? std::vector<Box>{} : std::vector{box};
  std::vector<Box> parts;
  Box rest = box;
  for (const auto axis : {&Point::z, &Point::y, &Point::x}) {
    Box before = rest;
    Box after = rest;
    before.end.*axis = rest.begin.*axis = inner.begin.*axis;
    after.begin.*axis = rest.end.*axis = inner.end.*axis;
    if (!before.empty()) parts.push_back(before);
    if (!after.empty()) parts.push_back(after);
  }
  return parts;
}

std::string to_string(Size size) {
  if (size.depth == 1) return fmt::format("{} x {}", size.width, size.height);
  return fmt::format("{} x {} x {}", size.width, size.height, size.depth);
}

}  // namespace tilewave
