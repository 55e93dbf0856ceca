#include "tilewave/codelets/outlines/carve.hpp"

#include "tilewave/core/bits.hpp"
#include "tilewave/core/run_components.hpp"

namespace tilewave::detail {
namespace {

bool meet(const Box& a, const Box& b) { return !intersection(a, b).empty(); }

std::vector<const Star*> neighbours_of(const Star& star, Index radius, Candidates& candidates) {
  std::vector<const Star*> neighbours;
  for (Candidates::Candidate* other : candidates.within(star.box.grown({radius, radius}))) {
    if (&other->star != &star && meet(other->star.box, star.box) && candidates.is_kept(*other))
      neighbours.push_back(&other->star);
  }
  return neighbours;
}

void draw(const StarGeometry& geometry, const Star& star, std::span<const Star* const> neighbours,
          const View& mask) {
  for (Index y = 0; y < mask.height(); ++y) {
    Word* row = mask.row<Word>(y);
    std::fill_n(row, divide_up(mask.width(), word_bits), 0);
    for (Index x = 0; x < mask.width(); ++x) {
      const Point pixel = mask.box.begin + Point{x, y};
      const float depth = geometry.depth(star, pixel);
      const auto takes_it = [&](const Star* other) {
        if (!other->box.holds(pixel)) return false;
        const float theirs = geometry.depth(*other, pixel);
        return theirs < depth || (theirs == depth && other->outranks(star));
      };
      if (depth <= 1 && std::none_of(neighbours.begin(), neighbours.end(), takes_it))
        row[x / word_bits] |= Word{1} << (x % word_bits);
    }
  }
}

std::vector<Run> part_around(Point centre, const ConstView& mask, Scratch& scratch) {
  const RunComponents parts = find_run_components(mask, true, Connectivity::four, scratch);
  const std::int32_t own = parts.component[first_run_from(parts.runs, centre.x, centre.y)];
  std::vector<Run> runs;
  runs.reserve(parts.runs.size());
  for (std::size_t index = 0; index < parts.runs.size(); ++index) {
    if (parts.component[index] == own) runs.push_back(parts.runs[index]);
  }
  return runs;
}

}  // namespace

void carve_stars(const StarGeometry& geometry, Candidates& candidates, const Box& tile,
                 const Box& window, double min_area, const std::function<void(Object)>& emit,
                 Scratch& scratch) {
  const Index radius = geometry.longest_radius();
  // An object holds its centre, and so never starts below it.
  Box centres = tile.grown({radius, 0});
  centres.end.y += radius;
  for (Candidates::Candidate* candidate : candidates.within(centres)) {
    const Star& star = candidate->star;
    if (!meet(star.box, tile) || !candidates.is_kept(*candidate)) continue;
    const Scratch::Scope scope(scratch);
    const View mask = scratch.image(intersection(star.box, window), binary_format);
    draw(geometry, star, neighbours_of(star, radius, candidates), mask);
    const std::vector<Run> runs = part_around(star.centre, mask, scratch);
    if (tile.holds(runs[0].first()) && static_cast<double>(area_of(runs)) >= min_area) emit(runs);
  }
}

}  // namespace tilewave::detail
