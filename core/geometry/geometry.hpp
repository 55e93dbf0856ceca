#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace tilewave {

using Index = std::int64_t;

/// A position, or a distance along each axis.
struct Point {
  Index x = 0;
  Index y = 0;
  Index z = 0;

  friend bool operator==(const Point&, const Point&) = default;
  friend constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
};

enum class Axis { x, y, z };

constexpr Point min_per_axis(Point a, Point b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

constexpr Point max_per_axis(Point a, Point b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

/// Flat images have a depth of 1.
struct Size {
  Index width = 0;
  Index height = 0;
  Index depth = 1;

  constexpr Index pixels() const { return width * height * depth; }
  friend bool operator==(const Size&, const Size&) = default;
};

constexpr Index Point::*coordinate_along(Axis axis) {
  if (axis == Axis::x) return &Point::x;
  return axis == Axis::y ? &Point::y : &Point::z;
}

constexpr Index Size::*extent_along(Axis axis) {
  if (axis == Axis::x) return &Size::width;
  return axis == Axis::y ? &Size::height : &Size::depth;
}

/// The pixels from `begin` up to, but without, `end`.
struct Box {
  Point begin;
  Point end;

  static constexpr Box at(Point corner, Size size) {
    return {corner, corner + Point{size.width, size.height, size.depth}};
  }
  static constexpr Box of(Size size) { return at({}, size); }

  constexpr Index width() const { return end.x - begin.x; }
  constexpr Index height() const { return end.y - begin.y; }
  constexpr Index depth() const { return end.z - begin.z; }
  constexpr Size size() const { return {width(), height(), depth()}; }
  constexpr bool empty() const { return width() <= 0 || height() <= 0 || depth() <= 0; }
  constexpr bool contains(const Box& other) const {
    return other.begin.x >= begin.x && other.begin.y >= begin.y && other.begin.z >= begin.z &&
           other.end.x <= end.x && other.end.y <= end.y && other.end.z <= end.z;
  }
  constexpr bool holds(Point pixel) const {
    return pixel.x >= begin.x && pixel.y >= begin.y && pixel.z >= begin.z && pixel.x < end.x &&
           pixel.y < end.y && pixel.z < end.z;
  }
  constexpr Box grown(Point margin) const { return {begin - margin, end + margin}; }
  constexpr Box moved(Point offset) const { return {begin + offset, end + offset}; }

  friend bool operator==(const Box&, const Box&) = default;
};

constexpr Box intersection(const Box& a, const Box& b) {
  return {max_per_axis(a.begin, b.begin), min_per_axis(a.end, b.end)};
}

/// The smallest box around both. Empty boxes are ignored.
Box hull(const Box& a, const Box& b);

/// Up to six disjoint boxes that cover what `hole` leaves of `box`.
std::vector<Box> difference(const Box& box, const Box& hole);

namespace detail {

/// Calls `visit` with each of those boxes.
template <class Visit>
void visit_difference(Box box, const Box& hole, Visit&& visit) {
  const Box inner = intersection(box, hole);
  if (inner.empty()) {
    if (!box.empty()) visit(box);
    return;
  }
  for (const auto axis : {&Point::z, &Point::y, &Point::x}) {
    Box before = box;
    Box after = box;
    before.end.*axis = box.begin.*axis = inner.begin.*axis;
    after.begin.*axis = box.end.*axis = inner.end.*axis;
    if (!before.empty()) visit(before);
    if (!after.empty()) visit(after);
  }
}

}  // namespace detail

/// "640 x 480", or "64 x 64 x 20" for a volume.
std::string to_string(Size size);

/// Which pixels are neighbours: those that share a side, or also those that share a corner. In a
/// volume these are six and twenty-six, so either name serves for both.
enum class Connectivity { four = 4, eight = 8, six = four, twenty_six = eight };

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }

}  // namespace tilewave
