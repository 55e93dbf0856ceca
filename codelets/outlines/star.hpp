#pragma once

#include "tilewave/codelets/outlines/fit.hpp"

namespace tilewave::detail {

/// A shape that its centre sees all of.
struct Star {
  Point centre;
  std::array<float, ray_count> radii;  ///< In pixels.
  Box box;
  double score;  ///< How much it looks like a nucleus.
  double rank;   ///< Of two that overlap, the higher is kept.

  bool outranks(const Star& other) const {
    if (rank != other.rank) return rank > other.rank;
    return centre.y != other.centre.y ? centre.y < other.centre.y : centre.x < other.centre.x;
  }
};

/// Rays whose steps are some pixels long, and all that follows from that.
class StarGeometry {
 public:
  explicit StarGeometry(double step);

  const Rays& rays() const { return rays_; }
  /// No pixel of a star lies further from its centre, along either axis.
  Index longest_radius() const { return longest_radius_; }
  Index longest_move() const { return longest_move_; }
  /// Stars whose centres are further apart, along either axis, never exclude each other.
  Index rivalry() const { return rivalry_; }

  /// Moves the centre that each outline was fitted around towards its centroid.
  void move_to_centroids(std::span<const Outline> outlines, std::span<Point> centres) const;
  /// None if it scores less than that.
  std::optional<Star> star_of(Point centre, const Outline& outline, double min_score) const;

  /// 0 at the star's centre, and 1 on its outline. The pixel lies within the longest radius.
  float depth(const Star& star, Point pixel) const {
    const Polar& polar = polar_of(pixel - star.centre);
    return polar.distance / radius_towards(star, polar);
  }
  /// A bit for each of up to 64 pixels of a row whose depth is at most 1.
  Word covered(const Star& star, Point first, Index count) const {
    const Polar* polars = &polar_of(first - star.centre);
    Word bits = 0;
    for (Index x = count - 1; x >= 0; --x)
      bits = 2 * bits + (polars[x].distance <= radius_towards(star, polars[x]) ? 1 : 0);
    return bits;
  }
  bool exclude_each_other(const Star& a, const Star& b) const;

 private:
  Point move_of(const Outline& outline) const;
  /// Sets the radii and the box.
  void shape(const Outline& outline, Star& star) const;

  struct Polar {
    float distance;
    float beyond;  ///< How far it lies from that ray towards the next.
    std::uint8_t ray, next_ray;
  };
  const Polar& polar_of(Point offset) const {
    return polars_[(offset.y + longest_radius_) * (2 * longest_radius_ + 1) + offset.x +
                   longest_radius_];
  }
  static float radius_towards(const Star& star, const Polar& polar) {
    return star.radii[polar.ray] * (1 - polar.beyond) + star.radii[polar.next_ray] * polar.beyond;
  }

  double step_;
  Index longest_radius_;
  Index longest_move_;
  Index rivalry_;
  Rays rays_{};
  std::array<std::array<std::int16_t, ray_count>, 2> directions_{};  ///< Their x, and their y.
  std::vector<Polar> polars_;
};

}  // namespace tilewave::detail
