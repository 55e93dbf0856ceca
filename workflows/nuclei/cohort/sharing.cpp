#include "tilewave/workflows/nuclei/cohort/sharing.hpp"

#include "tilewave/workflows/nuclei/report/record.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {
namespace {

/// All images of the hungrier method, and the decoded picture.
constexpr Index bytes_per_pixel = 32;
/// Up to here, a slide's waits between its phases count beside its work.
constexpr Index most_pixels_of_a_small_slide = 1 << 26;
/// As many pixels take as long as opening a slide and writing its files.
constexpr double overhead_pixels = 1 << 18;
/// With fewer, ranks that share a slide wait for each other too much of the time.
constexpr double ample_pixels_of_a_worker = 1 << 25;

}  // namespace

NucleiOptions for_slide(NucleiOptions options, const CohortSlide& slide) {
  if (slide.scene) options.scene = slide.scene;
  if (!options.mpp) options.mpp = slide.mpp;
  if (!slide.roi.empty()) options.roi = slide.roi;
  if (!slide.labels.empty()) options.labels = slide.labels;
  options.columns.insert(options.columns.end(), slide.columns.begin(), slide.columns.end());
  return options;
}

Index pixels_to_do(const CohortSlide& slide, const NucleiOptions& options) {
  try {
    const OpenedSlide opened = open_slide(slide.input, for_slide(options, slide));
    const SourceInfo& file = opened.source->info();
    const bool is_finished =
        options.resume && Record(file, opened.options).is_finished_in(slide.directory);
    return is_finished ? 0
                       : file.levels[0].size.pixels() *
                             std::max<Index>(1, file.levels[0].format.pixel_bytes() / 3);
  } catch (const Error&) {
    return 0;
  }
}

CohortSharing::CohortSharing(Runtime& runtime, const Cohort& cohort, const NucleiOptions& options,
                             int ranks)
    : ranks_(ranks),
      workers_(std::stoi(runtime.from_first_rank(std::to_string(runtime.info().workers.size())))) {
  const Index room = runtime.info().memory_bytes / 2 / at_once() / bytes_per_pixel;
  most_pixels_side_by_side_ = std::stod(
      runtime.from_first_rank(std::to_string(std::min(room, most_pixels_of_a_small_slide))));
  if (cohort.slides.size() == 1) {
    total_ = costs_.emplace_back(1);
    return;
  }
  const auto weigh = [&](Index slide) {
    return std::to_string(pixels_to_do(cohort.slides[slide], options));
  };
  for (const std::string& pixels :
       runtime.share_out(std::vector<double>(cohort.slides.size(), 1), at_once(), weigh))
    total_ += costs_.emplace_back(std::stod(pixels) + overhead_pixels);
}

Sharing CohortSharing::of(Index slide) const {
  const double pixels = costs_[slide] - overhead_pixels;
  const double share = total_ / ranks_;
  if (costs_.size() == 1 || pixels > share) return Sharing::all_ranks;
  if (pixels <= most_pixels_side_by_side_) return Sharing::side_by_side;
  // One slide for each rank spares the waits, but ends unevenly unless there are many.
  const bool gains = pixels < ample_pixels_of_a_worker * workers_ * ranks_ || 8 * pixels <= share;
  return ranks_ > 1 && gains ? Sharing::one_rank : Sharing::all_ranks;
}

Index CohortSharing::bytes_beside(Index slide) const {
  // The default method frees its tiles as it goes.
  constexpr double usual_bytes_per_pixel = 8;
  const Index others = std::min<Index>(at_once(), std::ssize(costs_)) - 1;
  return others * std::llround(costs_[slide] * usual_bytes_per_pixel);
}

}  // namespace tilewave::detail
