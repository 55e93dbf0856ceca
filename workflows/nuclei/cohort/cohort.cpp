#include "tilewave/workflows/nuclei/cohort/cohort.hpp"

#include <mutex>
#include <set>

#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/analysis.hpp"
#include "tilewave/workflows/nuclei/cohort/directories.hpp"
#include "tilewave/workflows/nuclei/cohort/failures.hpp"
#include "tilewave/workflows/nuclei/cohort/sharing.hpp"
#include "tilewave/workflows/nuclei/cohort/summary.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave {
namespace {

using namespace detail;

/// An outcome as ranks exchange it: this letter and its directory, or the other and its error.
constexpr char succeeded = 'S';
constexpr char failed = 'F';

class CohortRun {
 public:
  CohortRun(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options,
            const std::function<void(const SlideOutcome&)>& tell)
      : runtime_(runtime),
        cohort_(cohort),
        options_(options),
        tell_(tell),
        sharing_(runtime, cohort, options, runtime.ranks()),
        outcomes_(cohort.slides.size()) {
    for (const CohortSlide& slide : cohort.slides)
      names_.insert(lower_case(slide.directory.filename().string()));
  }

  std::vector<std::string> run() {
    for (const Index slide : slides_for(Sharing::all_ranks)) {
      const double from = done_;
      done_ += sharing_.cost(slide) / sharing_.total_cost();
      outcomes_[slide] = analyse(slide, for_stretch(options_, from, done_));
    }
    run_from_queue(slides_for(Sharing::one_rank), 1);
    run_from_queue(slides_for(Sharing::side_by_side), sharing_.at_once());
    return outcomes_;
  }

 private:
  std::vector<Index> slides_for(Sharing way) const {
    std::vector<Index> slides;
    for (Index slide = 0; slide < std::ssize(outcomes_); ++slide) {
      if (sharing_.of(slide) == way) slides.push_back(slide);
    }
    return slides;
  }

  void run_from_queue(const std::vector<Index>& slides, int at_once) {
    NucleiOptions silent = options_;
    silent.run.progress = nullptr;
    // The first rank's progress stands for that of all.
    const double weight = runtime_.rank() == 0 && options_.run.progress
                              ? runtime_.ranks() / sharing_.total_cost()
                              : 0;
    std::vector<double> costs(slides.size());
    std::transform(slides.begin(), slides.end(), costs.begin(),
                   [&](Index slide) { return sharing_.cost(slide); });
    const std::vector<std::string> outcomes = runtime_.share_out(costs, at_once, [&](Index job) {
      std::string outcome = analyse(slides[job], silent);
      const std::lock_guard lock(telling_);
      if (weight > 0) options_.run.progress(std::min(1.0, done_ += weight * costs[job]));
      return outcome;
    });
    for (std::size_t job = 0; job < slides.size(); ++job) outcomes_[slides[job]] = outcomes[job];
  }

  /// For a slide whose directory another command has taken meanwhile.
  NextDirectory others_for(const CohortSlide& slide) const {
    return [this, parent = slide.directory.parent_path(),
            stem = name_of_slide(slide.input, slide.scene), number = Index{1}]() mutable {
      while (names_.contains(lower_case(numbered(stem, ++number)))) {
      }
      return parent / numbered(stem, number);
    };
  }

  std::string analyse(Index index, const NucleiOptions& options) {
    SlideOutcome outcome{cohort_.slides[index]};
    CohortSlide& slide = outcome.slide;
    try {
      outcome.result = analyse_slide(runtime_, slide.input, slide.directory,
                                     for_slide(options, slide), others_for(slide));
      slide.directory = outcome.result->directory;
    } catch (const Error& error) {
      if (cohort_.slides.size() == 1 && dynamic_cast<const UsageError*>(&error) != nullptr) throw;
      if (error.what() == RunOptions::interrupted) throw;
      outcome.error = error.what();
      if (outcome.error.find(slide.input.filename()) == std::string::npos &&
          cohort_.slides.size() > 1)
        outcome.error.insert(0, slide.input.string() + ": ");
      if (slide.scene) outcome.error.insert(0, "scene " + std::to_string(*slide.scene) + " of ");
    }
    runtime_.on_first_rank([&] {
      const std::lock_guard lock(telling_);
      if (tell_) tell_(outcome);
    });
    return outcome.result ? succeeded + slide.directory.string() : failed + outcome.error;
  }

  Runtime& runtime_;
  const Cohort& cohort_;
  const NucleiOptions& options_;
  const std::function<void(const SlideOutcome&)>& tell_;
  CohortSharing sharing_;
  std::vector<std::string> outcomes_;
  std::set<std::string> names_;
  double done_ = 0;  ///< From 0 to 1.
  std::mutex telling_;
};

bool is_failure(const UnusedInput& unused) { return unused.kind == UnusedInput::Kind::failed; }

/// One slide's output may be another's input.
void check_cohort_survives(const Cohort& cohort, const NucleiOptions& options) {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs = cohort_outputs_in(cohort.directory);
  for (const CohortSlide& slide : cohort.slides) {
    for (const auto& input : inputs_of(slide.input, for_slide(options, slide)))
      inputs.push_back(input);
    for (const auto& output : outputs_in(slide.directory, options)) outputs.push_back(output);
  }
  check_inputs_survive(inputs, outputs);
}

}  // namespace

Index analyse_cohort(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options,
                     const std::function<void(const SlideOutcome&)>& tell) {
  OutputDirectory output;
  runtime.on_first_rank([&] {
    // What would fail every slide is better said once.
    check_options(options);
    check_cohort_survives(cohort, options);
    open_target(options);
    if (cohort.slides.size() > 1 && !options.labels.empty() && !is_folder(options.labels))
      throw UsageError(
          "a label image is of one slide; for several, give a directory, or a list with the column "
          "labels");
    if (cohort.slides.size() > 1 && !options.plan.empty())
      throw UsageError("a plan is of one slide; run that alone, or leave the plan out");
    if (!options.roi.empty() && !is_directory(options.roi)) {
      if (is_table_of_cores(options.roi)) {
        read_cores(options.roi);
      } else {
        read_annotations(options.roi);
      }
    }
    output.create(cohort.directory);
    check_writable(cohort.directory / summary_name);
    for (const UnusedInput& unused : cohort.unused) {
      if (tell && is_failure(unused))
        tell({.slide = {unused.input}, .error = unused.input.string() + ": " + unused.reason});
    }
  });
  const std::vector<std::string> outcomes = CohortRun(runtime, cohort, options, tell).run();
  Cohort ended = cohort;
  std::vector<std::filesystem::path> directories;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const CohortSlide& slide = cohort.slides[index];
    if (outcomes[index][0] == succeeded) {
      directories.emplace_back(outcomes[index].substr(1));
    } else {
      ended.unused.push_back({slide.input, UnusedInput::Kind::failed, outcomes[index].substr(1),
                              slide.input.parent_path(), slide.scene});
    }
  }
  runtime.on_first_rank([&] {
    // The page lists the failures, but a fault of their table must not cost the summary.
    try {
      write_failures(ended);
    } catch (const Error&) {
      write_summary(cohort.directory, directories);
      throw;
    }
    write_summary(cohort.directory, directories);
  });
  return std::count_if(ended.unused.begin(), ended.unused.end(), is_failure);
}

}  // namespace tilewave
