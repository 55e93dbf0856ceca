#include "tilewave/core/geometry/geometry.hpp"

#include <fmt/core.h>

namespace tilewave {

Box hull(const Box& a, const Box& b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  return {min_per_axis(a.begin, b.begin), max_per_axis(a.end, b.end)};
}

std::vector<Box> difference(const Box& box, const Box& hole) {
  std::vector<Box> parts;
  detail::visit_difference(box, hole, [&parts](const Box& part) { parts.push_back(part); });
  return parts;
}

std::string to_string(Size size) {
  if (size.depth == 1) return fmt::format("{} x {}", size.width, size.height);
  return fmt::format("{} x {} x {}", size.width, size.height, size.depth);
}

}  // namespace tilewave
