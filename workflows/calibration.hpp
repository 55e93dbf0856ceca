#pragma once

#include "tilewave/workflows/nuclei/options.hpp"

/// The performance models learn from every run. Calibration only gives them a start, and measures
/// the workers' speeds, by which ranks get their shares. Files go to a directory that is made in
/// `scratch`, or if that is empty beside the models, and removed again.
namespace tilewave {

/// Each rank runs the nuclei workflow on a synthetic slide, and every operation that is declared,
/// on each kind of worker.
void calibrate(Runtime& runtime, const std::filesystem::path& scratch = {});

/// Runs a workflow of your own on each kind of worker, often enough for its models to be trusted.
/// It writes its outputs each time, so give it a small input.
void calibrate(Runtime& runtime, const Workflow& workflow, const RunOptions& options = {});

/// Each rank learns from a slide of your own, of which it takes the costliest 8192 x 8192 pixels
/// unless the options have a region.
void calibrate(Runtime& runtime, const std::filesystem::path& slide, const NucleiOptions& options,
               const std::filesystem::path& scratch);

/// Segments another synthetic slide, or that same part of your own, without learning from it. The
/// report has the predicted times.
Report check_calibration(Runtime& runtime, const std::filesystem::path& scratch = {},
                         const std::filesystem::path& slide = {},
                         const NucleiOptions& options = {});

struct OperationTimes {
  std::string call;  ///< Such as "gaussian of uint8, sigma 4".
  TimeSpent time;    ///< Of the tasks that the call adds to its inputs'.
};

/// Runs every declared operation on inputs that are made of a picture in 8-bit RGB. One with a
/// radius or a sigma runs for each of `lengths`.
std::vector<OperationTimes> time_operations(Runtime& runtime, const Raster& rgb,
                                            const std::vector<double>& lengths,
                                            Devices devices = Devices::all);

}  // namespace tilewave
