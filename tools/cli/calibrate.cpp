#include <fmt/core.h>

#include "cli/commands.hpp"

namespace tilewave::cli {
namespace {

/// A bar to the left or the right, with two letters for each half of a doubling.
std::string drawn(const TimeSpent& time) {
  constexpr Index half = 8;
  const double doublings = std::log2(time.predicted_seconds / std::max(time.seconds, 1e-9));
  const Index end = std::llround(std::clamp<double>(4 * doublings, -half, half));
  std::string bar(2 * half + 1, ' ');
  bar.replace(half + std::min<Index>(end, 0), std::abs(end) + 1, std::abs(end) + 1, '#');
  bar[half] = '|';
  return bar;
}

void show(const Report& report) {
  std::vector<std::pair<std::string, TimeSpent>> codelets(report.operations.begin(),
                                                          report.operations.end());
  std::sort(codelets.begin(), codelets.end(),
            [](const auto& a, const auto& b) { return a.second.seconds > b.second.seconds; });
  fmt::print("1/4     1      4x{:>6}{:>14}{:>14}  codelet\n", "tasks", "predicted ms",
             "measured ms");
  for (const auto& [name, time] : codelets) {
    fmt::print("{}{:6}{:14.2f}{:14.2f}  {}\n", drawn(time), time.tasks,
               1e3 * time.predicted_seconds, 1e3 * time.seconds, name);
  }
  fmt::print("The median error of a task's predicted time is {:.0f}%.\n",
             100 * report.prediction_error);
  for (std::size_t rank = 0; rank < report.ranks.size(); ++rank) {
    fmt::print("Rank {} has a {} speed of {:.2f} cores.\n", rank,
               report.uncalibrated_ranks > 0 ? "counted" : "measured", report.ranks[rank].speed);
  }
}

void learn(const CalibrateCommand& command, const std::filesystem::path& scratch,
           Runtime& runtime) {
  runtime.on_every_rank([&] {
    if (const char* chosen = std::getenv("STARPU_CALIBRATE"); chosen != nullptr && *chosen == '0')
      throw UsageError("STARPU_CALIBRATE is 0, which keeps the models as they are; unset it");
    check_writable(runtime.model_directory() / "model");
  });
  // First, so that a fault of the slide is named at once.
  if (!command.slide.empty()) calibrate(runtime, command.slide, command.options, scratch);
  calibrate(runtime, scratch);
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
  if (!command.show) learn(command, common.runtime.scratch, runtime);
  const Report report =
      check_calibration(runtime, common.runtime.scratch, command.slide, command.options);
  if (speaks) show(report);
  if (speaks && !command.show) fmt::print("The models are in {}\n", directory);
  return done;
}

}  // namespace tilewave::cli
