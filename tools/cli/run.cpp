#include <fmt/core.h>

#include "cli/console.hpp"

namespace tilewave::cli {

void check_side_outputs(const CommonOptions& common,
                        const std::vector<std::filesystem::path>& files, Runtime& runtime) {
  runtime.on_first_rank([&] {
    std::vector<std::filesystem::path> taken = files;
    for (const std::filesystem::path& output : {common.report, common.dot}) {
      if (output.empty()) continue;
      for (const std::filesystem::path& other : taken) {
        std::error_code ignored;
        if (other != output && !equivalent(other, output, ignored)) continue;
        throw UsageError(
            fmt::format("{}: named for two purposes; choose another name", output.string()));
      }
      taken.push_back(output);
      check_writable(output);
    }
  });
}

void run_workflow(const Workflow& flow, const std::string& title, const CommonOptions& common,
                  Runtime& runtime) {
  if (!common.dot.empty()) runtime.on_first_rank([&] { save_text(common.dot, flow.to_dot()); });
  Progress progress(title, common);
  const Report report = runtime.run(flow, progress.run_options());
  if (!common.report.empty())
    runtime.on_first_rank([&] { save_text(common.report, report.to_json()); });
}

ExitStatus run(const SynthCommand& command, const CommonOptions& common, Runtime& runtime) {
  check_side_outputs(common, {command.output}, runtime);
  Workflow flow;
  flow.write(flow.read(synthetic_slide(command.size, command.seed)), command.output);
  run_workflow(flow, command.output.filename(), common, runtime);
  return done;
}

}  // namespace tilewave::cli
