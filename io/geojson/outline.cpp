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

/// Above 0 for an outline, and below for a hole.
double signed_area(const Ring& ring) {
  double twice = 0;
  PerAxis last = ring.back();
  for (const PerAxis corner : ring) {
    twice += (last.x - corner.x) * (last.y + corner.y - 2 * ring[0].y);
    last = corner;
  }
  return twice / 2;
}

bool surrounds(const Ring& ring, Point pixel) {
  const PerAxis centre{static_cast<double>(pixel.x) + 0.5, static_cast<double>(pixel.y) + 0.5};
  bool is_inside = false;
  PerAxis last = ring.back();
  for (const PerAxis corner : ring) {
    if ((corner.y > centre.y) != (last.y > centre.y) && corner.x > centre.x) is_inside = !is_inside;
    last = corner;
  }
  return is_inside;
}

}  // namespace

std::vector<Polygon> trace_outline(Object object, Scratch& scratch) {
  const Scratch::Scope scope(scratch);
  Tracer tracer(object, scratch);
  std::vector<Polygon> pieces;
  for (const Run& run : object) {
    if (tracer.is_traced(run)) continue;
    Ring ring = tracer.trace(run);
    if (pieces.empty() || signed_area(ring) > 0) {
      pieces.emplace_back().push_back(std::move(ring));
      continue;
    }
    // Of the outlines around a hole, the innermost begins last.
    std::find_if(pieces.rbegin(), pieces.rend() - 1, [&](const Polygon& piece) {
      return surrounds(piece[0], run.first());
    })->push_back(std::move(ring));
  }
  return pieces;
}

}  // namespace tilewave::detail
