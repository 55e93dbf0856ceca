#include "tilewave/codelets/morphology/kernels.hpp"

namespace tilewave::detail {
namespace {

/// Each pass can triple the length of the line so far.
void add_line(std::vector<Pass>& passes, Point direction, Index half_length) {
  for (Index covered = 0; covered < half_length;) {
    const Index step = std::min(2 * covered + 1, half_length - covered);
    passes.push_back({{direction.x * step, direction.y * step}});
    covered += step;
  }
}

}  // namespace

Decomposition decompose_octagon(Index radius, Index diagonal) {
  // Squares and diagonal lines only give an even limit on |dx| + |dy|, and diagonal lines alone
  // give a chequerboard. Crosses mend both.
  Index crosses = diagonal % 2;
  if (crosses == 0 && diagonal == radius && radius > 0) crosses = 2;
  const Index square = diagonal - radius;
  const Index slanted = (radius - crosses - square) / 2;

  Decomposition element{radius, std::vector<Pass>(crosses, {{1, 0}, {0, 1}})};
  add_line(element.passes, {0, 1}, square);
  add_line(element.passes, {1, 1}, slanted);
  add_line(element.passes, {-1, 1}, slanted);
  add_line(element.passes, {1, 0}, square);
  return element;
}

}  // namespace tilewave::detail
