// Each pixel points to one neighbour, and the ways have no loops. So following each way once does
// what sweeps and a queue would, without looking at the other neighbours.

#include <utility>

#include "tilewave/codelets/wavefront/functors.hpp"
#include "tilewave/codelets/wavefront/kernels.hpp"

namespace tilewave::detail {
namespace {

constexpr std::uint8_t way_ends = direction_of({});

/// A copy in which the ways that would leave the tile end at its side.
View ways_within(const ConstView& directions, Scratch& scratch) {
  const View ways = scratch.image(directions.box, directions.format);
  copy_pixels(directions, ways);
  const Box inside = Box::of(ways.box.size());
  const Box core = inside.grown({-1, -1, ways.depth() > 1 ? -1 : 0});
  for_each_row(ways, [&](Index y, Index z) {
    auto* row = ways.row<std::uint8_t>(y, z);
    for (Index x = 0; x < ways.width(); ++x) {
      if (core.holds({x, y, z})) x = core.end.x;
      if (!inside.holds(Point{x, y, z} + offset_of(row[x]))) row[x] = way_ends;
    }
  });
  return ways;
}

}  // namespace

void cpu::inherit_labels(const KernelCall& call) {
  const View& labels = call.output;
  copy_pixels(call.inputs[0], labels);
  const View ways = ways_within(call.inputs[1], call.scratch);
  struct Step {
    Index to_way, to_label;
  };
  std::array<Step, direction_count> steps{};
  for (std::uint8_t direction = 0; direction < direction_count; ++direction) {
    const auto [x, y, z] = offset_of(direction);
    steps[direction] = {
        x + y * ways.row_stride + z * ways.plane_stride,
        x + (y * labels.row_stride + z * labels.plane_stride) / Index{sizeof(std::int32_t)}};
  }

  std::vector<std::int32_t*> passed;
  for_each_row(labels, [&](Index y, Index z) {
    for (Index x = 0; x < labels.width(); ++x) {
      std::uint8_t* way = ways.row<std::uint8_t>(y, z) + x;
      std::int32_t* label = labels.row<std::int32_t>(y, z) + x;
      while (*way != way_ends) {
        const Step step = steps[std::exchange(*way, way_ends)];
        passed.push_back(label);
        way += step.to_way;
        label += step.to_label;
      }
      for (std::int32_t* heir : passed) *heir = *label;
      passed.clear();
    }
  });
}

}  // namespace tilewave::detail
