#include <fmt/core.h>

#include <iostream>
#include <map>

#include "cli/console.hpp"

namespace tilewave::cli {
namespace {

namespace fs = std::filesystem;

fs::path directory_for(const fs::path& input, const fs::path& output) {
  fs::path name = input.stem();
  if (name.extension() == ".ome" || name.extension() == ".OME") name = name.stem();
  // A name of dots alone would leave the output directory.
  return output / (name == "." || name == ".." ? input.filename() : name);
}

void check_inputs(const NucleiCommand& command, const CommonOptions& common) {
  if (command.inputs.size() > 1 &&
      !(common.report.empty() && common.dot.empty() && common.run.trace.empty())) {
    throw UsageError(
        "--report, --trace and --dot take a single input; each slide gets its own report.json");
  }
  std::map<fs::path, fs::path> users;
  for (const fs::path& input : command.inputs) {
    const auto [user, is_new] = users.try_emplace(directory_for(input, command.output), input);
    if (is_new) continue;
    throw UsageError(
        fmt::format("{} and {} would both be written to {}; run them with different -o",
                    user->second.string(), input.string(), user->first.string()));
  }
}

NucleiResult analyse(const fs::path& input, const fs::path& directory, NucleiOptions options,
                     const CommonOptions& common, Runtime& runtime) {
  Progress progress(input.filename(), common);
  options.run = progress.run_options();
  options.dot_file = common.dot;
  return analyse_nuclei(runtime, input, directory, options);
}

void warn_of_stale_files(const fs::path& directory, const NucleiOutputs& outputs) {
  for (const auto& [name, is_written] : nuclei_files(outputs)) {
    if (is_written || !exists(directory / name)) continue;
    print_problem(fmt::format("warning: {} is from an earlier run", (directory / name).string()));
  }
}

void tell(const NucleiResult& result, const fs::path& input, const fs::path& directory,
          const CommonOptions& common) {
  if (!common.report.empty()) save_text(common.report, result.report_json);
  if (result.report.dropped_objects > 0) {
    print_problem(fmt::format("warning: {}: {} clump(s) beyond --clump-max-side were left out",
                              input.string(), result.report.dropped_objects));
  }
  if (common.quiet) return;
  std::cout << fmt::format("{}: {} nuclei in {:.1f} s, written to {}\n", input.filename().string(),
                           result.nuclei, result.report.seconds, directory.string())
            << std::flush;
}

}  // namespace

ExitStatus run(const NucleiCommand& command, const CommonOptions& common, Runtime& runtime) {
  check_inputs(command, common);
  std::vector<fs::path> files = command.inputs;
  for (const auto& [name, is_written] : nuclei_files(command.options.outputs)) {
    const fs::path path = directory_for(command.inputs[0], command.output) / name;
    if (name != "report.json" || path.lexically_normal() != common.report.lexically_normal()) {
      files.push_back(path);
    }
  }
  check_side_outputs(common, files, runtime);
  ExitStatus status = done;
  for (const fs::path& input : command.inputs) {
    const fs::path directory = directory_for(input, command.output);
    try {
      const NucleiResult result = analyse(input, directory, command.options, common, runtime);
      runtime.on_first_rank([&] {
        warn_of_stale_files(directory, command.options.outputs);
        tell(result, input, directory, common);
      });
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (runtime.rank() == 0) print_problem(error.what());
      status = failed;
    }
  }
  return status;
}

}  // namespace tilewave::cli
