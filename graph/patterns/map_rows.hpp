#pragma once

#include <span>

#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// A row for each object or region that all the input tables have a row for, on the CPU. The kernel
/// gets those rows one after the other, as one.
///
/// To keep the rows of a table whose third value is above 100, with that value alone:
///
///     MapRows{{"area"}, [](auto given, auto row) { return (row[0] = given[2]) > 100; }, true}
///
/// Rows lie with the tile that owns their object, so nothing moves.
struct MapRows {
  Columns columns;
  /// Returns whether the row is kept.
  std::function<bool(std::span<const double> given, std::span<double> row)> cpu;
  bool drops_rows = false;

  Traits traits() const {
    return {.inputs = {.first = {Takes::table}, .further = Takes::table},
            .result = NodeKind::table,
            .columns = columns,
            .keys = drops_rows ? Keys::some : Keys::common,
            .takes_volumes = true,
            .work = Work::objects};
  }
};

/// The objects that a table has rows for. Of objects a, b and c, and rows for a and c, it gives a
/// and c, in the tiles where they were.
struct ObjectsWithRows {
  static Traits traits() {
    return {.inputs = {.first = {Takes::objects, Takes::table}},
            .result = NodeKind::objects,
            .keys = Keys::some,
            .takes_volumes = true,
            .work = Work::objects};
  }
};

}  // namespace tilewave
