#include <fmt/core.h>

#include "cli/console.hpp"

namespace tilewave::cli {

ExitStatus run(const CoresCommand& command, const CommonOptions& common, Runtime& runtime) {
  if (command.output.extension() != ".csv") {
    throw UsageError(command.output.string() + ": cores go to a file whose name ends in .csv");
  }
  check_outputs({command.output, command.picture, common.report, common.dot, common.run.trace},
                {command.input}, runtime);
  Progress progress(command.input.filename(), common);
  CoreOptions options = command.options;
  options.run = progress.run_options();
  options.dot_file = common.dot;
  if (common.dry_run) {
    print_forecast(
        [&](int ranks) { return forecast_cores(runtime, command.input, ranks, options); }, common,
        runtime);
    return done;
  }
  const FoundCores found = find_cores(runtime, command.input, options);
  runtime.on_first_rank([&] {
    warn_of(found.report);
    if (!command.picture.empty()) save_picture(command.picture, found.picture.view());
    save_cores(command.output, found.cores);
    if (!common.report.empty()) save_text(common.report, found.report.to_json());
    if (!common.quiet)
      fmt::print("{} core(s) in {} row(s)\n", found.cores.size(),
                 found.cores.empty() ? 0 : found.cores.back().row);
  });
  return done;
}

}  // namespace tilewave::cli
