#include "tilewave/codelets/outlines/candidates.hpp"

#include "tilewave/core/bits.hpp"

namespace tilewave::detail {
namespace {

constexpr std::int32_t not_fitted = -1;

}  // namespace

Candidates::Candidates(const StarGeometry& geometry, double min_score, const ConstView& seeds,
                       FitOutlines fit, Scratch& scratch)
    : geometry_(geometry),
      min_score_(min_score),
      seeds_(seeds),
      fit_(std::move(fit)),
      fit_of_pixel_(scratch.filled(seeds.box.size().pixels(), not_fitted)),
      blocks_(divide_up(seeds.width(), block_side) * divide_up(seeds.height(), block_side)) {}

Index Candidates::reach(const StarGeometry& geometry) {
  return deepest * geometry.rivalry() + moves * geometry.longest_move() + geometry.rays().reach;
}

template <class Visit>
void Candidates::for_each_block(const Box& box, Visit visit) {
  const Box own = intersection(box, seeds_.box).moved(Point{} - seeds_.box.begin);
  const Index columns = divide_up(seeds_.width(), block_side);
  for (Index y = own.begin.y / block_side; y * block_side < own.end.y; ++y) {
    for (Index x = own.begin.x / block_side; x * block_side < own.end.x; ++x) {
      visit(blocks_[y * columns + x], Point{x * block_side, y * block_side});
    }
  }
}

/// Of a plateau, only the corners towards the top left count.
void Candidates::add_seeds(const Box& box, std::vector<Point>& points) const {
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    const Word* row = seeds_.row<Word>(y);
    Word left = bits::extract(row, box.begin.x, box.width());
    if (y > 0) left &= ~bits::extract(seeds_.row<Word>(y - 1), box.begin.x, box.width());
    for (; left != 0; left &= left - 1) {
      const Index x = box.begin.x + bits::first_one(left);
      if (x == 0 || !bits::test(row, x - 1)) points.push_back(seeds_.box.begin + Point{x, y});
    }
  }
}

void Candidates::fit_new(std::span<const Point> points) {
  std::vector<Point> centres;
  for (const Point point : points) {
    if (fit_at(point) != not_fitted) continue;
    fit_at(point) = static_cast<std::int32_t>(outlines_.size() + centres.size());
    centres.push_back(point);
  }
  if (centres.empty()) return;
  outlines_.resize(outlines_.size() + centres.size());
  is_judged_.resize(outlines_.size());
  fit_(centres, std::span(outlines_).last(centres.size()));
}

void Candidates::follow(std::vector<Point> points) {
  for (int move = 0; move < moves; ++move) {
    fit_new(points);
    for (Point& point : points) {
      point = max_per_axis(seeds_.box.begin, point + geometry_.move_of(outlines_[fit_at(point)]));
      point = min_per_axis(point, seeds_.box.end - Point{1, 1, 1});
    }
  }
  fit_new(points);
  for (const Point point : points) {
    if (is_judged_[fit_at(point)]) continue;
    is_judged_[fit_at(point)] = true;
    const std::optional<Star> star = geometry_.star_of(point, outlines_[fit_at(point)], min_score_);
    if (!star) continue;
    candidates_.push_back({*star});
    for_each_block(Box::at(point, {1, 1}),
                   [&](Block& block, Point) { block.candidates.push_back(&candidates_.back()); });
  }
}

std::vector<Candidates::Candidate*> Candidates::within(const Box& box) {
  const Index journey = moves * geometry_.longest_move();
  std::vector<Point> seeds;
  for_each_block(box.grown({journey, journey}), [&](Block& block, Point corner) {
    if (block.is_searched) return;
    block.is_searched = true;
    add_seeds(intersection(Box::at(corner, {block_side, block_side}), Box::of(seeds_.box.size())),
              seeds);
  });
  follow(std::move(seeds));

  std::vector<Candidate*> found;
  for_each_block(box, [&](const Block& block, Point) {
    for (Candidate* candidate : block.candidates) {
      if (box.holds(candidate->star.centre)) found.push_back(candidate);
    }
  });
  return found;
}

bool Candidates::is_kept(Candidate& candidate, int depth) {
  if (depth == 0) return true;
  if (candidate.verdicts[depth] == 0) {
    const Star& star = candidate.star;
    const std::vector<Candidate*> near =
        within(Box::at(star.centre, {1, 1}).grown({geometry_.rivalry(), geometry_.rivalry()}));
    const bool is_excluded = std::any_of(near.begin(), near.end(), [&](Candidate* rival) {
      return rival->star.outranks(star) && geometry_.exclude_each_other(star, rival->star) &&
             is_kept(*rival, depth - 1);
    });
    candidate.verdicts[depth] = is_excluded ? -1 : 1;
  }
  return candidate.verdicts[depth] > 0;
}

}  // namespace tilewave::detail
