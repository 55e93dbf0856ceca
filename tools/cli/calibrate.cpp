#include <fmt/core.h>

#include "cli/commands.hpp"

namespace tilewave::cli {
namespace {

void show(const Report& report) {
  std::vector<std::pair<std::string, TimeSpent>> codelets(report.operations.begin(),
                                                          report.operations.end());
  std::sort(codelets.begin(), codelets.end(),
            [](const auto& a, const auto& b) { return a.second.seconds > b.second.seconds; });
  fmt::print("{:>6}{:>14}{:>14}  {}\n", "tasks", "predicted ms", "measured ms", "codelet");
  for (const auto& [name, time] : codelets) {
    fmt::print("{:6}{:14.2f}{:14.2f}  {}\n", time.tasks, 1e3 * time.predicted_seconds,
               1e3 * time.seconds, name);
  }
  fmt::print("The median error of a task's predicted time is {:.0f}%.\n",
             100 * report.prediction_error);
}

}  // namespace

ExitStatus run(const CalibrateCommand& command, const CommonOptions& common, Runtime& runtime) {
  const bool speaks = runtime.rank() == 0 && !common.quiet;
  const std::string directory = runtime.model_directory();
  if (command.reset) {
    runtime.reset_models();
    if (speaks) fmt::print("Removed the models in {}\n", directory);
    if (!command.show) return done;
  }
  if (!command.show) {
    runtime.on_every_rank([&] { check_writable(runtime.model_directory() / "model"); });
    calibrate(runtime, common.runtime.scratch);
  }
  const Report report = check_calibration(runtime, common.runtime.scratch);
  if (speaks) show(report);
  if (speaks && !command.show) fmt::print("The models are in {}\n", directory);
  return done;
}

}  // namespace tilewave::cli
