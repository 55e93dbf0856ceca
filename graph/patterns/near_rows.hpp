#pragma once

#include <array>
#include <span>

#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// A stencil on rows, on the CPU. The table's first three columns are x, y and z, in pixels from
/// the image's corner. Each row sees the others within `radius`, in the order of their ids, and the
/// distance to the nearest, however far that is.
///
/// To count neighbours:
///
///     NearRows{{"count"}, 25, {0.5, 0.5, 1}, [](auto, auto near, double, auto row) { row[0] =
///     near.size(); }}
///
/// Each tile first finds the nearest among its own rows, which bounds how far it has to look. The
/// ranks exchange those bounds, and each tile then gets the rows of the tiles within them.
struct NearRows {
  using Row = std::span<const double>;

  Columns columns;
  double radius = 0;
  std::array<double, 3> spacing{1, 1, 1};  ///< Of the pixels, in the unit of the radius.
  /// `nearest` is NaN if there is no other row.
  std::function<void(Row own, std::span<const Row> near, double nearest, std::span<double> row)>
      cpu;

  Traits traits() const {
    return {.inputs = {.first = {Takes::table}},
            .result = NodeKind::table,
            .columns = columns,
            .keys = Keys::same,
            .phases = 1,
            .takes_volumes = true,
            .work = Work::objects};
  }
};

}  // namespace tilewave
