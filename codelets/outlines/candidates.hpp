#pragma once

#include <deque>
#include <functional>

#include "tilewave/codelets/outlines/star.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

using FitOutlines = std::function<void(std::span<const Point>, std::span<Outline>)>;

/// The stars that the seeds of a window lead to, and which of them are kept. A block of seeds is
/// only worked on when a question depends on it, so a wide halo costs little.
class Candidates {
 public:
  struct Candidate {
    Star star;
    /// For each depth of `is_kept`: 0 while unknown, else -1 or 1.
    std::array<std::int8_t, 4> verdicts{};
  };

  Candidates(const StarGeometry& geometry, double min_score, const ConstView& seeds,
             FitOutlines fit, Scratch& scratch);

  /// How far from its centre lie the pixels on which a verdict depends.
  static Index reach(const StarGeometry& geometry);

  /// Those whose centres lie in the box.
  std::vector<Candidate*> within(const Box& box);

  /// Keeping the best first, then each that no kept one excludes, could pass a decision along any
  /// distance. This looks only so many rivals deep. At an odd depth, it keeps no star that the
  /// other way would not.
  bool is_kept(Candidate& candidate, int depth = deepest);

 private:
  static constexpr int deepest = 3;
  static constexpr int moves = 2;
  static constexpr Index block_side = 32;

  struct Block {
    bool is_searched = false;
    std::vector<Candidate*> candidates;
  };

  template <class Visit>
  void for_each_block(const Box& box, Visit visit);
  void add_seeds(const Box& box, std::vector<Point>& points) const;
  void fit_new(std::span<const Point> points);
  void follow(std::vector<Point> points);
  std::int32_t& fit_at(Point pixel) {
    return fit_of_pixel_[(pixel.y - seeds_.box.begin.y) * seeds_.width() + pixel.x -
                         seeds_.box.begin.x];
  }

  const StarGeometry& geometry_;
  double min_score_;
  ConstView seeds_;
  FitOutlines fit_;
  std::span<std::int32_t> fit_of_pixel_;
  std::vector<Outline> outlines_;
  std::vector<bool> is_judged_;
  std::vector<Block> blocks_;
  std::deque<Candidate> candidates_;
};

}  // namespace tilewave::detail
