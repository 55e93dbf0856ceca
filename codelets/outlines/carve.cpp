#include "tilewave/codelets/outlines/carve.hpp"

#include "tilewave/core/objects/run_components.hpp"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

bool meet(const Box& a, const Box& b) { return !intersection(a, b).empty(); }

void draw(const StarGeometry& geometry, const Star& star, const View& mask) {
  for (Index y = 0; y < mask.height(); ++y) {
    for (Index x = 0; x < mask.width(); x += word_bits) {
      mask.row<Word>(y)[x / word_bits] = geometry.covered(star, mask.box.begin + Point{x, y},
                                                          std::min(word_bits, mask.width() - x));
    }
  }
}

/// Clears the pixels that lie deeper in the other.
void yield_to(const StarGeometry& geometry, const Star& star, const Star& other, const View& mask) {
  const Box shared = intersection(other.box, mask.box).moved(Point{} - mask.box.begin);
  if (shared.empty()) return;
  const bool loses_ties = other.outranks(star);
  for (Index y = shared.begin.y; y < shared.end.y; ++y) {
    Word* row = mask.row<Word>(y);
    bits::for_each_word(shared.begin.x, shared.end.x, [&](Index word, Word inside) {
      for (Word left = row[word] & inside; left != 0; left &= left - 1) {
        const int bit = bits::first_one(left);
        const Point pixel = mask.box.begin + Point{word * word_bits + bit, y};
        const float own = geometry.depth(star, pixel);
        const float theirs = geometry.depth(other, pixel);
        row[word] ^= Word{loses_ties ? theirs <= own : theirs < own} << bit;
      }
    });
  }
}

/// Most stars have one run in each row, which touches that of the row above. False for the others.
bool list_as_one_part(const ConstView& mask, std::vector<Run>& runs) {
  if (mask.width() >= word_bits) return false;
  const auto left = static_cast<std::int32_t>(mask.box.begin.x);
  Word above = 0;
  for (Index y = 0; y < mask.height(); ++y) {
    const Word row = *mask.row<Word>(y) & bits::lowest(mask.width());
    if (row != 0) {
      const Word beyond = row + (row & -row);
      if ((beyond & row) != 0 || (!runs.empty() && (row & above) == 0)) return false;
      runs.push_back({static_cast<std::int32_t>(mask.box.begin.y + y), left + bits::first_one(row),
                      left + bits::first_one(beyond)});
    }
    above = row;
  }
  return true;
}

void list_part_around(Point centre, const ConstView& mask, std::vector<Run>& runs,
                      Scratch& scratch) {
  runs.clear();
  if (list_as_one_part(mask, runs)) return;
  runs.clear();
  const RunComponents parts = find_run_components(mask, true, Connectivity::four, scratch);
  const std::int32_t own = parts.component[first_run_from(parts.runs, centre.x, centre.y)];
  for (std::size_t index = 0; index < parts.runs.size(); ++index) {
    if (parts.component[index] == own) runs.push_back(parts.runs[index]);
  }
}

}  // namespace

void carve_stars(const StarGeometry& geometry, Candidates& candidates, const Box& tile,
                 const Box& window, double min_area, const std::function<void(Object)>& emit,
                 Scratch& scratch) {
  const Index radius = geometry.longest_radius();
  // An object holds its centre, and so never starts below it.
  Box centres = tile.grown({radius, 0});
  centres.end.y += radius;
  candidates.search(tile.grown({radius + geometry.rivalry(), radius + geometry.rivalry()}));
  std::vector<Candidates::Candidate*> all;
  std::vector<Candidates::Candidate*> near;
  std::vector<Run> runs;
  candidates.within(centres, all);
  for (Candidates::Candidate* candidate : all) {
    const Star& star = candidate->star;
    if (!meet(star.box, tile) || !candidates.is_kept(*candidate)) continue;
    const Scratch::Scope scope(scratch);
    const View mask = scratch.image(intersection(star.box, window), binary_format);
    draw(geometry, star, mask);
    candidates.within(star.box.grown({radius, radius}), near);
    for (Candidates::Candidate* other : near) {
      if (other != candidate && meet(other->star.box, star.box) && candidates.is_kept(*other))
        yield_to(geometry, star, other->star, mask);
    }
    list_part_around(star.centre, mask, runs, scratch);
    if (tile.holds(runs[0].first()) && static_cast<double>(area_of(runs)) >= min_area) emit(runs);
  }
}

}  // namespace tilewave::detail
