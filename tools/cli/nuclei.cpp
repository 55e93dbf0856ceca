#include <fmt/core.h>

#include <iostream>

#include "cli/console.hpp"

namespace tilewave::cli {
namespace {

namespace fs = std::filesystem;

const NucleiOutputs all_outputs{.labels = true, .mask = true, .parquet = true, .density = true};

void check_cohort(const Cohort& cohort, const NucleiCommand& command, const CommonOptions& common,
                  Runtime& runtime) {
  const NucleiOptions& options = command.options;
  if (cohort.slides.size() > 1 &&
      !(common.report.empty() && common.dot.empty() && common.run.trace.empty())) {
    throw UsageError(
        "--report, --trace and --dot take a single input; each slide gets its own report.json");
  }
  if (cohort.slides.empty()) return;
  const CohortSlide& slide = cohort.slides[0];
  std::vector<fs::path> files{slide.input,
                              cohort.directory / "summary.csv",
                              cohort.directory / "failures.csv",
                              cohort.directory / "per-class.csv",
                              cohort.directory / "index.html",
                              slide.roi,
                              slide.directory / "per-annotation.csv",
                              slide.directory / "per-core.csv",
                              options.roi,
                              slide.labels,
                              options.labels,
                              options.plan,
                              options.normalisation_target,
                              options.learned.model.name()};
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

void tell_of_unused(const Cohort& cohort, const CommonOptions& common) {
  using Kind = UnusedInput::Kind;
  const auto of_kind = [](Kind kind) {
    return [kind](const UnusedInput& unused) { return unused.kind == kind; };
  };
  const std::vector<UnusedInput>& all = cohort.unused;
  const std::string table = cohort.directory / "failures.csv";
  if (const auto first = std::find_if(all.begin(), all.end(), of_kind(Kind::subfolder));
      first != all.end()) {
    print_problem(fmt::format(
        "warning: {} subfolder(s) such as {} are passed over; --recursive takes them",
        std::count_if(first, all.end(), of_kind(Kind::subfolder)), first->input.string()));
  }
  const auto others = std::count_if(all.begin(), all.end(), of_kind(Kind::passed_over));
  if (others > 0 && !common.quiet)
    std::cout << fmt::format("{} other file(s) are passed over, and listed in {}\n", others, table);
}

void tell(const SlideOutcome& outcome, const CommonOptions& common) {
  if (!outcome.result) return print_problem(outcome.error);
  const NucleiResult& result = *outcome.result;
  const fs::path& input = outcome.slide.input;
  if (!common.report.empty()) save_text(common.report, result.report_json);
  warn_of(result.report);
  for (const std::string& warning : result.warnings) print_problem("warning: " + warning);
  if (result.report.dropped_objects > 0) {
    print_problem(fmt::format("warning: {}: {} clump(s) beyond --clump-max-side were left out",
                              input.string(), result.report.dropped_objects));
  }
  if (common.quiet) return;
  const std::string how = result.was_finished
                              ? ", skipped as finished in"
                              : fmt::format(" in {:.1f} s, written to", result.report.seconds);
  const std::string aside = result.earlier_results.empty() ? ""
                                                           : "; earlier files were moved to " +
                                                                 result.earlier_results.string();
  std::cout << fmt::format("{}: {} nuclei{} {}{}\n", input.filename().string(), result.nuclei, how,
                           result.directory.string(), aside)
            << std::flush;
}

ExitStatus run_dry(const Cohort& cohort, NucleiOptions options, const CommonOptions& common,
                   Runtime& runtime) {
  options.run = common.run;
  options.scene.reset();
  ExitStatus status = done;
  const auto complain = [&](const SlideOutcome& outcome) {
    print_problem(outcome.error);
    status = failed;
  };
  runtime.on_first_rank([&] {
    for (const UnusedInput& unused : cohort.unused) {
      if (unused.kind == UnusedInput::Kind::failed)
        complain({.error = unused.input.string() + ": " + unused.reason});
    }
  });
  print_forecast(
      [&](int ranks) { return forecast_cohort(runtime, cohort, ranks, options, complain); }, common,
      runtime);
  return status;
}

}  // namespace

ExitStatus run(const NucleiCommand& command, const CommonOptions& common, Runtime& runtime) {
  const Cohort cohort = find_cohort(runtime, command.inputs, command.output,
                                    {command.recursive, command.options.scene});
  check_cohort(cohort, command, common, runtime);
  if (common.dry_run) return run_dry(cohort, command.options, common, runtime);
  if (!cohort.slides.empty()) runtime.on_first_rank([&] { tell_of_unused(cohort, common); });
  const std::size_t count = cohort.slides.size();
  Progress progress(
      count == 1 ? cohort.slides[0].input.filename().string() : fmt::format("{} slides", count),
      common);
  NucleiOptions options = command.options;
  options.run = progress.run_options();
  options.dot_file = common.dot;
  options.scene.reset();  // Each slide has its own.
  const Index failures = analyse_cohort(runtime, cohort, options, [&](const SlideOutcome& outcome) {
    progress.hide();
    tell(outcome, common);
  });
  return failures > 0 ? failed : done;
}

}  // namespace tilewave::cli
