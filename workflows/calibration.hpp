#pragma once

#include "tilewave/graph/runtime.hpp"

/// The performance models learn from every run. Calibration only gives them a start, and measures
/// the workers' speeds, by which ranks get their shares. Both functions work on small synthetic
/// slides, in a directory that they make in `scratch`, which all ranks must see. If that is empty,
/// it is the models' own directory.
namespace tilewave {

/// Runs the nuclei workflow and the other operations on each kind of worker, in several tile sizes.
void calibrate(Runtime& runtime, const std::filesystem::path& scratch = {});

/// Segments another slide without learning from it. The report has the predicted times.
Report check_calibration(Runtime& runtime, const std::filesystem::path& scratch = {});

}  // namespace tilewave
