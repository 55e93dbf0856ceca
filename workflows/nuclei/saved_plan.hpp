#pragma once

#include "tilewave/graph/run_options.hpp"

namespace tilewave::detail {

/// Has a run follow a file of `SlidePlan::to_json`. Throws an `Error` unless that is a plan for so
/// many ranks, and for an image of that size.
void follow_saved_plan(const std::filesystem::path& file, Size working, int ranks, RunOptions& run);

}  // namespace tilewave::detail
