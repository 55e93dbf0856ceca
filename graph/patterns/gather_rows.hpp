#pragma once

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Numbers from all of a narrow table at once, on the CPU. Further inputs are statistics.
///
/// For the sum of a column, which in the order of the ids is the same for any tiles:
///
///     GatherRows{[](const Rows& rows, Statistics) {
///       return std::vector{std::accumulate(rows.values.begin(), rows.values.end(), 0.0)};
///     }}
///
/// Every rank gets all rows, and calls the function.
struct GatherRows {
  std::function<std::vector<double>(const Rows&, Statistics)> cpu;

  static Traits traits() {
    return {.inputs = {.first = {Takes::table}, .further = Takes::statistic},
            .result = NodeKind::statistic,
            .phases = 1,
            .takes_volumes = true,
            .work = Work::objects};
  }
};

}  // namespace tilewave
