#include "tilewave/io/geojson/outline.hpp"

#include <array>

namespace tilewave::detail {
namespace {

enum Mark : std::uint8_t { outside, inside, left_edge_traced };

/// Walks along pixel edges with the object on its right. A corner is named after the pixel below
/// and to the right of it.
class Tracer {
 public:
  Tracer(Object object, Scratch& scratch)
      : box_(box_of(object).grown({1, 1})),
        marks_(scratch.filled<Mark>(box_.size().pixels(), outside)) {
    for (const Run& run : object) std::fill_n(&at(run.first()), run.length(), inside);
  }

  bool is_traced(const Run& run) { return at(run.first()) == left_edge_traced; }

  /// Starts upwards along the left edge of the run's first pixel.
  Ring trace(const Run& run) {
    Ring ring;
    constexpr int usual_corners = 64;
    ring.reserve(usual_corners);
    const Point start = run.first() + Point{0, 1};
    Point corner = start;
    int heading = up;
    do {
      corner = corner + steps.at(heading);
      if (heading == up) at(corner) = left_edge_traced;
      const bool on_left = at(corner + ahead_left.at(heading)) != outside;
      const bool on_right = at(corner + ahead_left.at((heading + 1) % 4)) != outside;
      if (!on_left && on_right) continue;
      const int next = (heading + (on_left ? 3 : 1)) % 4;
      if (on_left && !on_right) {
        ring.push_back(shifted(corner, steps.at(heading), -widening));
        ring.push_back(shifted(corner, steps.at(next), widening));
      } else {
        ring.push_back(shifted(corner, {}, 0));
      }
      heading = next;
    } while (corner != start || heading != up);
    return ring;
  }

 private:
  static constexpr int up = 0;
  static constexpr double widening = 0.1;
  static constexpr std::array<Point, 4> steps{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
  static constexpr std::array<Point, 4> ahead_left{{{-1, -1}, {0, -1}, {0, 0}, {-1, 0}}};

  static PerAxis shifted(Point corner, Point step, double length) {
    return {static_cast<double>(corner.x) + static_cast<double>(step.x) * length,
            static_cast<double>(corner.y) + static_cast<double>(step.y) * length};
  }

  Mark& at(Point pixel) {
    return marks_[(pixel.y - box_.begin.y) * box_.width() + pixel.x - box_.begin.x];
  }

  Box box_;
  std::span<Mark> marks_;
};

}  // namespace

std::vector<Ring> trace_outline(Object object, Scratch& scratch) {
  const Scratch::Scope scope(scratch);
  Tracer tracer(object, scratch);
  std::vector<Ring> rings;
  for (const Run& run : object) {
    if (!tracer.is_traced(run)) rings.push_back(tracer.trace(run));
  }
  return rings;
}

}  // namespace tilewave::detail
