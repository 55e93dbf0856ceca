#include "tilewave/workflows/nuclei/cohort/cohort.hpp"
#include "tilewave/workflows/nuclei/cohort/sharing.hpp"
#include "tilewave/workflows/nuclei/plan.hpp"

namespace tilewave {

Forecast forecast_cohort(Runtime& runtime, const Cohort& cohort, int ranks,
                         const NucleiOptions& options,
                         const std::function<void(const SlideOutcome&)>& tell) {
  using namespace detail;
  runtime.on_every_rank([&] { check_options(options); });
  const CohortSharing sharing(runtime, cohort, options, ranks);
  Forecast all;
  double longest = 0;
  for (Index index = 0; index < std::ssize(cohort.slides); ++index) {
    const CohortSlide& slide = cohort.slides[index];
    const Sharing way = sharing.of(index);
    if (options.resume && pixels_to_do(slide, options) == 0) continue;
    try {
      Forecast own = forecast_nuclei(runtime, slide.input, way == Sharing::all_ranks ? ranks : 1,
                                     for_slide(options, slide));
      if (way == Sharing::side_by_side) own.peak_memory_bytes += sharing.bytes_beside(index);
      if (way != Sharing::all_ranks) {
        longest = std::max(longest, own.seconds);
        own.seconds /= ranks;
        own.scratch_bytes *= ranks;
      }
      all.include(own);
    } catch (const Error& error) {
      if (cohort.slides.size() == 1) throw;
      runtime.on_first_rank([&] {
        if (tell) tell({.slide = slide, .error = error.what()});
      });
    }
  }
  all.seconds = std::max(all.seconds, longest);
  return all;
}

}  // namespace tilewave
