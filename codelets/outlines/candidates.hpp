#pragma once

#include <deque>
#include <functional>
#include <memory_resource>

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
    /// Where those that outrank and exclude it are listed, once that is known.
    std::int32_t first_rival = -1;
    std::int32_t rival_count = 0;
  };

  Candidates(const StarGeometry& geometry, double min_score, const ConstView& seeds,
             FitOutlines fit, Scratch& scratch);

  /// How far from its centre lie the pixels on which a verdict depends.
  static Index reach(const StarGeometry& geometry);

  /// Finds those whose centres lie in the box. That is cheaper for a large box than bit by bit.
  void search(const Box& box);
  /// Gives them, in place of what `found` holds.
  void within(const Box& box, std::vector<Candidate*>& found);

  /// Keeping the best first, then each that no kept one excludes, could pass a decision along any
  /// distance. This looks only so many rivals deep. At an odd depth, it keeps no star that the
  /// other way would not.
  bool is_kept(Candidate& candidate, int depth = deepest);

 private:
  static constexpr int deepest = 3;
  static constexpr int moves = 2;
  static constexpr Index block_side = 32;

  struct Fit {
    std::int32_t next_x, next_y;  ///< Where it leads.
    bool is_judged;
  };

  struct Block {
    struct Member {
      std::int32_t x, y;
      Candidate* candidate;
    };
    explicit Block(std::pmr::memory_resource* memory)
        : members(memory), fits(memory), fit_of_pixel(memory) {}

    bool is_searched = false;
    std::pmr::vector<Member> members;
    std::pmr::vector<std::int32_t> fits;
    /// For each pixel, 0 or its place in `fits`, from 1. Empty until it is needed.
    std::pmr::vector<std::uint16_t> fit_of_pixel;
  };

  template <class Visit>
  void for_each_block(const Box& box, Visit visit);
  Block& block_at(Point pixel);
  void add_seeds(const Box& box, std::vector<Point>& points) const;
  /// Gives each point's place in `fits_`. One that is yet to be judged also gets its outline.
  std::vector<std::int32_t> fit_around(std::span<const Point> points, bool for_judging);
  void follow(std::vector<Point> points);
  void list_rivals(Candidate& candidate);

  const StarGeometry& geometry_;
  double min_score_;
  ConstView seeds_;
  FitOutlines fit_;
  std::vector<Fit> fits_;
  /// Only those of the last call of `follow`. Fitting a few again costs less than keeping all.
  std::vector<Outline> outlines_;
  std::int32_t first_with_outline_ = 0;
  /// A tile has tens of thousands of small lists, which all end together.
  std::span<std::byte> usual_room_;
  std::pmr::monotonic_buffer_resource memory_{usual_room_.data(), usual_room_.size()};
  std::vector<Block> blocks_;
  Box widest_search_;
  std::pmr::deque<Candidate> candidates_{&memory_};
  std::vector<Candidate*> rivals_;
  std::vector<Candidate*> near_;
};

}  // namespace tilewave::detail
