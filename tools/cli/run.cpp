#include <fmt/core.h>

#include "cli/console.hpp"

namespace tilewave::cli {

namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return weakly_canonical(absolute(path, ignored), ignored);
}

}  // namespace

void check_side_outputs(const CommonOptions& common, const std::vector<fs::path>& files,
                        Runtime& runtime) {
  check_outputs({common.report, common.dot, common.run.trace}, files, runtime);
}

void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& files,
                   Runtime& runtime) {
  runtime.on_first_rank([&] {
    std::vector<fs::path> taken(files.size());
    std::transform(files.begin(), files.end(), taken.begin(), resolved);
    for (const fs::path& output : outputs) {
      if (output.empty()) continue;
      if (std::count(taken.begin(), taken.end(), resolved(output)) > 0) {
        throw UsageError(
            fmt::format("{}: named for two purposes; choose another name", output.string()));
      }
      // The run itself may be about to create the directory.
      const fs::path directory = resolved(output).parent_path();
      const bool comes_later =
          !exists(directory) && std::any_of(taken.begin(), taken.end(), [&](const fs::path& file) {
            return file.string().starts_with(directory.string() + '/');
          });
      if (!comes_later) check_writable(output);
      taken.push_back(resolved(output));
    }
  });
}

void print_forecast(const std::function<Forecast(int)>& forecast, const CommonOptions& common,
                    Runtime& runtime) {
  const Forecast expected = forecast(common.ranks > 0 ? common.ranks : runtime.ranks());
  runtime.on_first_rank([&] { fmt::print("{}", expected.to_json()); });
}

void run_workflow(const Workflow& flow, const std::string& title, const CommonOptions& common,
                  Runtime& runtime) {
  if (common.dry_run) {
    return print_forecast([&](int ranks) { return runtime.forecast(flow, ranks, common.run); },
                          common, runtime);
  }
  if (!common.dot.empty())
    runtime.on_first_rank([&] { save_text(common.dot, flow.to_dot(common.run)); });
  Progress progress(title, common);
  const Report report = runtime.run(flow, progress.run_options());
  progress.hide();
  runtime.on_first_rank([&] {
    warn_of(report);
    if (!common.report.empty()) save_text(common.report, report.to_json());
  });
}

ExitStatus run(const SynthCommand& command, const CommonOptions& common, Runtime& runtime) {
  check_side_outputs(common, {command.output}, runtime);
  Workflow flow;
  flow.write(flow.read(synthetic_slide(command.size, command.seed)), command.output, common.images);
  run_workflow(flow, command.output.filename(), common, runtime);
  return done;
}

}  // namespace tilewave::cli
