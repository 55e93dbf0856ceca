#include "tilewave/workflows/nuclei/cohort.hpp"

#include <mutex>

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/earlier_files.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/record.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"
#include "tilewave/workflows/nuclei/summary.hpp"

namespace tilewave {
namespace {

using namespace detail;

/// All images of the hungrier method, and the decoded picture.
constexpr double bytes_per_pixel = 32;
/// Up to here, a slide's waits between its phases count beside its work.
constexpr double most_pixels_of_a_small_slide = 1 << 26;
/// As many pixels take as long as opening a slide and writing its files.
constexpr double overhead_pixels = 1 << 18;

class CohortRun {
 public:
  CohortRun(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options,
            const std::function<void(const SlideOutcome&)>& tell)
      : runtime_(runtime),
        cohort_(cohort),
        options_(options),
        tell_(tell),
        // One more than the workers, since a slide's own thread has work to do too.
        at_once_(static_cast<int>(runtime.info().workers.size()) + 1),
        is_done_(cohort.slides.size()) {}

  std::vector<bool> run() {
    if (cohort_.slides.size() == 1) return {analyse(0, options_)};
    weigh_slides();
    const double room = std::stod(runtime_.from_first_rank(std::to_string(
        runtime_.info().memory_bytes / 2 / at_once_ / static_cast<Index>(bytes_per_pixel))));
    const double largest_small =
        std::min({most_pixels_of_a_small_slide, room, total_ / runtime_.ranks()});
    std::vector<Index> small;
    std::vector<Index> large;
    for (Index slide = 0; slide < std::ssize(costs_); ++slide)
      (costs_[slide] - overhead_pixels <= largest_small ? small : large).push_back(slide);
    for (const Index slide : large) {
      const double from = done_ / total_;
      done_ += costs_[slide];
      is_done_[slide] = analyse(slide, for_stretch(options_, from, done_ / total_));
    }
    run_side_by_side(small);
    return is_done_;
  }

 private:
  /// None for a slide that is finished, or will fail at once.
  Index pixels_of(const CohortSlide& slide) const {
    if (options_.resume && !Record(slide.input, options_).finished_in(slide.directory).empty())
      return 0;
    try {
      return open_image(slide.input)->info().levels[0].size.pixels();
    } catch (const Error&) {
      return 0;
    }
  }

  void weigh_slides() {
    const auto weigh = [&](Index slide) {
      return std::to_string(pixels_of(cohort_.slides[slide]));
    };
    for (const std::string& pixels :
         runtime_.share_out(std::vector<double>(is_done_.size(), 1), at_once_, weigh))
      total_ += costs_.emplace_back(std::stod(pixels) + overhead_pixels);
  }

  void run_side_by_side(const std::vector<Index>& slides) {
    NucleiOptions silent = options_;
    silent.run.progress = nullptr;
    // The first rank's progress stands for that of all.
    const double weight = runtime_.rank() == 0 && options_.run.progress ? runtime_.ranks() : 0;
    std::vector<double> costs(slides.size());
    std::transform(slides.begin(), slides.end(), costs.begin(),
                   [&](Index slide) { return costs_[slide]; });
    const std::vector<std::string> outcomes = runtime_.share_out(costs, at_once_, [&](Index job) {
      const bool succeeded = analyse(slides[job], silent);
      const std::lock_guard lock(telling_);
      if (weight > 0) options_.run.progress(std::min(1.0, (done_ += weight * costs[job]) / total_));
      return succeeded ? "done" : "";
    });
    for (std::size_t job = 0; job < slides.size(); ++job)
      is_done_[slides[job]] = !outcomes[job].empty();
  }

  bool analyse(Index slide, const NucleiOptions& options) {
    SlideOutcome outcome{cohort_.slides[slide]};
    try {
      outcome.result =
          analyse_nuclei(runtime_, outcome.slide.input, outcome.slide.directory, options);
    } catch (const Error& error) {
      if (cohort_.slides.size() == 1 && dynamic_cast<const UsageError*>(&error) != nullptr) throw;
      outcome.error = error.what();
      const std::string name = outcome.slide.input.filename();
      if (outcome.error.find(name) == std::string::npos && cohort_.slides.size() > 1)
        outcome.error.insert(0, outcome.slide.input.string() + ": ");
    }
    runtime_.on_first_rank([&] {
      const std::lock_guard lock(telling_);
      if (tell_) tell_(outcome);
    });
    return outcome.result.has_value();
  }

  Runtime& runtime_;
  const Cohort& cohort_;
  const NucleiOptions& options_;
  const std::function<void(const SlideOutcome&)>& tell_;
  int at_once_;
  std::vector<bool> is_done_;
  std::vector<double> costs_;
  double total_ = 0;
  double done_ = 0;
  std::mutex telling_;
};

/// One slide's output may be another's input.
void check_cohort_survives(const Cohort& cohort, const NucleiOptions& options) {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs{cohort.directory / summary_name};
  for (const CohortSlide& slide : cohort.slides) {
    for (const auto& input : inputs_of(slide.input, options)) inputs.push_back(input);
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
    if (!options.roi.empty() && !is_directory(options.roi)) {
      if (is_table_of_cores(options.roi)) {
        read_cores(options.roi);
      } else {
        read_annotations(options.roi);
      }
    }
    output.create(cohort.directory);
    check_writable(cohort.directory / summary_name);
  });
  const std::vector<bool> is_done = CohortRun(runtime, cohort, options, tell).run();
  runtime.on_first_rank([&] { write_summary(cohort, is_done); });
  return std::count(is_done.begin(), is_done.end(), false);
}

}  // namespace tilewave
