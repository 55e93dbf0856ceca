#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/console.hpp"

namespace tilewave::cli {
namespace {

namespace fs = std::filesystem;

const NucleiOutputs all_outputs{true, true, true, true, true};

void check_cohort(const Cohort& cohort, const NucleiCommand& command, const CommonOptions& common,
                  Runtime& runtime) {
  const NucleiOptions& options = command.options;
  if (cohort.slides.size() > 1 &&
      !(common.report.empty() && common.dot.empty() && common.run.trace.empty())) {
    throw UsageError(
        "--report, --trace and --dot take a single input; each slide gets its own report.json");
  }
  const CohortSlide& slide = cohort.slides[0];
  std::vector<fs::path> files{
      slide.input, cohort.directory / "summary.csv", slide.directory / "per-core.csv",
      options.roi, options.normalisation_target,     command.model};
  files.insert(files.end(), command.inputs.begin(), command.inputs.end());
  for (const NucleiOutputs& outputs : {all_outputs, options.outputs}) {
    for (const std::string& name : nuclei_files(outputs, 0)) {
      const fs::path path = slide.directory / name;
      if (name != "report.json" || path.lexically_normal() != common.report.lexically_normal())
        files.push_back(path);
    }
  }
  check_side_outputs(common, files, runtime);
}

void warn_of_stale_files(const fs::path& directory, const nlohmann::json& report) {
  std::vector<std::string> usual = nuclei_files(all_outputs, 0);
  usual.emplace_back("per-core.csv");
  std::set<std::string> stale;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    const bool is_outlines =
        name.starts_with("nuclei") && name.find(".geojson") != std::string::npos;
    if (is_outlines || std::count(usual.begin(), usual.end(), name) > 0) stale.insert(name);
  }
  stale.erase("report.json");
  for (const auto& written : report.at("files").items()) stale.erase(written.key());
  for (const std::string& name : stale)
    print_problem(fmt::format("warning: {} is from an earlier run", (directory / name).string()));
}

void tell(const SlideOutcome& outcome, const CommonOptions& common) {
  if (!outcome.result) return print_problem(outcome.error);
  const NucleiResult& result = *outcome.result;
  const auto& [input, directory] = outcome.slide;
  if (!common.report.empty()) save_text(common.report, result.report_json);
  if (!result.was_finished)
    warn_of_stale_files(directory, nlohmann::json::parse(result.report_json));
  warn_of_bad_tiles(result.report);
  for (const std::string& warning : result.warnings) print_problem("warning: " + warning);
  if (result.report.dropped_objects > 0) {
    print_problem(fmt::format("warning: {}: {} clump(s) beyond --clump-max-side were left out",
                              input.string(), result.report.dropped_objects));
  }
  if (common.quiet) return;
  const std::string how = result.was_finished
                              ? ", skipped as finished in"
                              : fmt::format(" in {:.1f} s, written to", result.report.seconds);
  std::cout << fmt::format("{}: {} nuclei{} {}\n", input.filename().string(), result.nuclei, how,
                           directory.string())
            << std::flush;
}

}  // namespace

ExitStatus run(const NucleiCommand& command, const CommonOptions& common, Runtime& runtime) {
  const Cohort cohort = find_cohort(runtime, command.inputs, command.output);
  check_cohort(cohort, command, common, runtime);
  const std::size_t count = cohort.slides.size();
  Progress progress(
      count == 1 ? cohort.slides[0].input.filename().string() : fmt::format("{} slides", count),
      common);
  NucleiOptions options = command.options;
  if (!command.model.empty())
    runtime.on_every_rank([&] { options.learned.model = read_model(command.model); });
  options.run = progress.run_options();
  options.dot_file = common.dot;
  const Index failures = analyse_cohort(runtime, cohort, options, [&](const SlideOutcome& outcome) {
    progress.hide();
    tell(outcome, common);
  });
  return failures > 0 ? failed : done;
}

}  // namespace tilewave::cli
