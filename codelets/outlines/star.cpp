#include "tilewave/codelets/outlines/star.hpp"

#include <numbers>
#include <numeric>

#include "tilewave/codelets/functors/vectorised.hpp"

namespace tilewave::detail {
namespace {

constexpr double ray_angle = 2 * std::numbers::pi / ray_count;
constexpr int direction_unit = 1024;

/// Each radius takes this share of each neighbour, and grows by so many steps.
constexpr double neighbour_share = 0.17;
constexpr double widening = 0.15;
/// Two stars exclude each other if their centres are nearer than this share of their radii's sum.
constexpr double overlap = 0.59;

/// Means over the rays. Lengths are in steps.
struct ShapeEvidence {
  double edge = 0;
  double gaps = 0;   ///< What the weak stretches of the edge lack.
  double slant = 0;  ///< The share of the gradient that runs along the outline.
  double rim = 0;    ///< The contrast just inside it.
  double dents = 0;  ///< How far it falls short of the chords across it.
  double radius = 0;

  double score() const {
    return edge - 0.3 * gaps - 0.7 * slant + 0.21 * rim - (1.1 + 1.7 * dents) / radius;
  }
  /// Against a large or dented star, the two that it might be have an advantage.
  double rank() const { return score() - 0.02 * radius - 0.3 * dents; }
};

double mean(double sum) { return sum / ray_count; }

/// Without the slant and the dents, which are slow to find and can only lower the score.
ShapeEvidence first_evidence_of(const Outline& outline) {
  constexpr double edge_unit = 230;
  constexpr int weak_edge = 60;
  constexpr int darkest_rim = 520;
  int edge = 0;
  int gaps = 0;
  int twice_rim = 0;
  int squares = 0;
  for (int ray = 0; ray < ray_count; ++ray) {
    const int own_edge = edge_of(outline.slopes[ray]);
    edge += own_edge;
    gaps += std::max(0, weak_edge - own_edge);
    twice_rim += std::min(2 * darkest_rim, 2 * outline.levels[ray] + outline.slopes[ray]);
    squares += outline.radii[ray] * outline.radii[ray];
  }
  return {.edge = mean(edge) / edge_unit,
          .gaps = mean(gaps) / edge_unit,
          .rim = mean(twice_rim / 2.0) / 256 - 1.5,
          .radius = std::sqrt(mean(squares))};
}

/// In thirds first, which are vectors.
float sum_of(const std::array<float, ray_count>& values) {
  constexpr int third = ray_count / 3;
  std::array<float, third> sums;
  for (int ray = 0; ray < third; ++ray)
    sums[ray] = values[ray] + values[ray + third] + values[ray + 2 * third];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

/// Each ray by itself first, as that becomes vector code.
void look_closer(const Outline& outline, ShapeEvidence& evidence) {
  constexpr float noise_slope = 20;
  constexpr int wrap = 2;
  const auto wrapped = [](const std::array<std::int16_t, ray_count>& values) {
    std::array<float, ray_count + 2 * wrap> all;
    std::copy(values.end() - wrap, values.end(), all.begin());
    std::copy(values.begin(), values.end(), all.begin() + wrap);
    std::copy(values.begin(), values.begin() + wrap, all.end() - wrap);
    return all;
  };
  const auto radii = wrapped(outline.radii);
  const auto levels = wrapped(outline.levels);
  std::array<float, ray_count> slants;
  std::array<float, ray_count> dents;
  for (int ray = 0; ray < ray_count; ++ray) {
    const int at = ray + wrap;
    const float outwards = radii[at + 1] - radii[at - 1];
    const float around = (radii[at + 1] + radii[at - 1]) * float{ray_angle};
    const float along = 2 * std::abs(levels[at + 1] - levels[at - 1]) /
                        std::sqrt(outwards * outwards + around * around);
    const float chord = std::numbers::sqrt3_v<float> * radii[at + 2] * radii[at - 2] /
                        (radii[at + 2] + radii[at - 2]);
    const float slope = outline.slopes[ray];
    const float dent = chord - radii[at];
    slants[ray] = along / (std::sqrt(along * along + slope * slope) + noise_slope);
    dents[ray] = (dent + std::abs(dent)) / 2;
  }
  evidence.slant = mean(sum_of(slants));
  evidence.dents = mean(sum_of(dents));
}

}  // namespace

StarGeometry::StarGeometry(double step)
    : step_(step),
      longest_radius_(saturate<int>(std::ceil((farthest_radius + 1) * step))),
      longest_move_(std::max(1, saturate<int>(6 * step))),
      rivalry_(saturate<int>(18 * step)) {
  rays_.reach = saturate<int>(ray_length * step) + 2;
  for (int ray = 0; ray < ray_count; ++ray) {
    const int x = saturate<int>(direction_unit * std::cos(ray * ray_angle));
    const int y = saturate<int>(direction_unit * std::sin(ray * ray_angle));
    directions_[0][ray] = static_cast<std::int16_t>(x);
    directions_[1][ray] = static_cast<std::int16_t>(y);
    for (int radius = 0; radius < ray_length; ++radius) {
      const int right = saturate<int>(16 * radius * step * x / direction_unit);
      const int down = saturate<int>(16 * radius * step * y / direction_unit);
      rays_.steps[ray][radius] = {
          static_cast<std::int16_t>(right >> 4), static_cast<std::int16_t>(down >> 4),
          static_cast<std::int16_t>(right & 15), static_cast<std::int16_t>(down & 15)};
    }
  }
  for (Index y = -longest_radius_; y <= longest_radius_; ++y) {
    for (Index x = -longest_radius_; x <= longest_radius_; ++x) {
      // Rounding hides the last bits, in which libraries' arc tangents differ.
      const int turn = saturate<int>(256 * (std::atan2(y, x) / ray_angle + ray_count));
      polars_.push_back({std::sqrt(static_cast<float>(x * x + y * y)),
                         static_cast<float>(turn % 256) / 256,
                         static_cast<std::uint8_t>(turn / 256 % ray_count),
                         static_cast<std::uint8_t>((turn / 256 + 1) % ray_count)});
    }
  }
}

void StarGeometry::move_to_centroids(std::span<const Outline> outlines,
                                     std::span<Point> centres) const {
  vectorised([&] {
    for (std::size_t index = 0; index < outlines.size(); ++index)
      centres[index] = centres[index] + move_of(outlines[index]);
  });
}

inline Point StarGeometry::move_of(const Outline& outline) const {
  int area = 0;
  int moment_x = 0;
  int moment_y = 0;
  for (int ray = 0; ray < ray_count; ++ray) {
    const std::int16_t radius = outline.radii[ray];
    const auto cube = static_cast<std::int16_t>(radius * radius * radius);
    area += radius * radius;
    moment_x += cube * directions_[0][ray];
    moment_y += cube * directions_[1][ray];
  }
  const auto along = [&](int moment) {
    return std::clamp<Index>(saturate<int>(2 * step_ * moment / (3 * direction_unit * area)),
                             -longest_move_, longest_move_);
  };
  return {along(moment_x), along(moment_y)};
}

std::optional<Star> StarGeometry::star_of(Point centre, const Outline& outline,
                                          double min_score) const {
  std::optional<Star> star;
  vectorised([&] {
    ShapeEvidence evidence = first_evidence_of(outline);
    if (evidence.score() >= min_score) look_closer(outline, evidence);
    if (evidence.score() < min_score) return;
    star = {.centre = centre, .score = evidence.score(), .rank = evidence.rank()};
    shape(outline, *star);
  });
  return star;
}

inline void StarGeometry::shape(const Outline& outline, Star& star) const {
  std::array<int, ray_count + 2> steps;
  for (int ray = 0; ray < ray_count; ++ray) steps[ray + 1] = outline.radii[ray];
  steps.front() = steps[ray_count];
  steps.back() = steps[1];
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
  for (int ray = 0; ray < ray_count; ++ray) {
    const double beside = steps[ray] + steps[ray + 2];
    const double radius =
        step_ * (steps[ray + 1] * (1 - 2 * neighbour_share) + beside * neighbour_share + widening);
    star.radii[ray] = static_cast<float>(radius);
    const auto x = static_cast<int>(radius * directions_[0][ray] / direction_unit);
    const auto y = static_cast<int>(radius * directions_[1][ray] / direction_unit);
    left = std::min(left, x);
    top = std::min(top, y);
    right = std::max(right, x);
    bottom = std::max(bottom, y);
  }
  const Box pixel = Box::at(star.centre, {1, 1});
  const Box tips{pixel.begin + Point{left, top}, pixel.end + Point{right, bottom}};
  star.box = intersection(tips.grown({1, 1}), pixel.grown({longest_radius_, longest_radius_}));
}

bool StarGeometry::exclude_each_other(const Star& a, const Star& b) const {
  const Polar& there = polar_of(b.centre - a.centre);
  const double first = radius_towards(a, there);
  const double second = radius_towards(b, polar_of(a.centre - b.centre));
  return there.distance < std::max({first, second, overlap * (first + second)});
}

}  // namespace tilewave::detail
