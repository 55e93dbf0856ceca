#pragma once

#include "tilewave/graph/patterns/merge_tree.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// A row for each region, on the CPU.
///
/// For a column of areas:
///
///     call.emit(MeasureRegions{{"pixels"}, [](const Region& region, std::span<double> row) {
///       row[0] = region.values.area;
///     }})
///
/// The tile that holds a region's first pixel makes its row.
struct MeasureRegions {
  Columns columns;
  std::function<void(const Region&, std::span<double> row)> cpu;

  Traits traits() const {
    return {.inputs = {.first = {Takes::regions}},
            .result = NodeKind::table,
            .columns = columns,
            .keys = Keys::same};
  }
};

}  // namespace tilewave
