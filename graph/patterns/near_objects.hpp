#pragma once

#include "tilewave/core/objects/volume.hpp"
#include "tilewave/core/scratch.hpp"
#include "tilewave/graph/patterns/traits.hpp"

/// Each object of the first input, with those of the second whose boxes come within `margin` of its
/// own, in the order of their ids. The two inputs may be the same. These run on the CPU.
///
/// The task of a tile gets the objects of each tile that may own such a one:
///
///     a a . x | x x . .      a is the left tile's, and y the right one's
///     a a a y | y . . .      so the left task reads the right tile's objects too
namespace tilewave {

/// A row for each. To count the boxes that touch an object's own:
///
///     CompareObjects{{"touching"}, {1, 1}, [](const auto&, auto near, auto row) { row[0] =
///     near.size() - 1; }}
///
/// Without a second input, nothing is near.
struct CompareObjects {
  Columns columns;
  Point margin;
  std::function<void(const PlacedObject&, std::span<const PlacedObject> near,
                     std::span<double> row)>
      cpu;

  Traits traits() const {
    return {.inputs = {.first = {Takes::objects}, .further = Takes::objects, .most = 2},
            .result = NodeKind::table,
            .columns = columns,
            .keys = Keys::same,
            .takes_volumes = true,
            .work = Work::objects};
  }
};

/// Other pixels for each, within `growth` of its box, or none to drop it. It keeps its place among
/// the ids, its label and its tile, so the tables of the old objects and the new can be joined. To
/// grow objects by 5 without overlap, `growth` is 5 and `margin` 10: a rival may be 5 beyond a new
/// pixel.
struct ReshapeObjects {
  Point growth;
  Point margin;
  std::function<void(const PlacedObject&, std::span<const PlacedObject> near,
                     std::vector<Run>& runs, Scratch&)>
      cpu;

  static Traits traits() {
    return {.inputs = {.first = {Takes::objects, Takes::objects}},
            .result = NodeKind::objects,
            .keys = Keys::some,
            .takes_volumes = true,
            .work = Work::objects};
  }
};

}  // namespace tilewave
