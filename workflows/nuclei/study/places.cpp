#include "tilewave/workflows/nuclei/study/places.hpp"

#include <opencv2/imgproc.hpp>

#include "tilewave/opencv.hpp"

namespace tilewave::detail {
namespace {

/// Bins count from the first pixel's corner, and `x` and `y` from its centre.
int bin_of(double at, double step, int bins) {
  return std::clamp(static_cast<int>((at + 0.5) / step), 0, bins - 1);
}

}  // namespace

HotSpot find_hot_spot(const Rows& nuclei, const ImageInfo& full, const StudyOptions& options) {
  static constexpr int steps = 8;
  const double side_um = 1000 * std::sqrt(options.hot_spot_mm2.value());
  const PerAxis step{side_um / steps / full.mpp->x, side_um / steps / full.mpp->y};
  const auto bins = [](Index pixels, double length) {
    return std::max(steps, saturate<int>(std::ceil(static_cast<double>(pixels) / length)));
  };
  // All nuclei and the positive ones, with a row and a column of zeros before them.
  cv::Mat2i sums(bins(full.size.height, step.y) + 1, bins(full.size.width, step.x) + 1, {0, 0});
  for (Index index = 0; index < nuclei.size(); ++index) {
    const std::span<const double> row = nuclei.row(index);
    sums(1 + bin_of(row[1], step.y, sums.rows - 1), 1 + bin_of(row[0], step.x, sums.cols - 1)) +=
        cv::Vec2i(1, row[2] > 0 ? 1 : 0);
  }
  HotSpot best;
  for (int y = 1; y < sums.rows; ++y) {
    for (int x = 1; x < sums.cols; ++x) {
      sums(y, x) += sums(y - 1, x) + sums(y, x - 1) - sums(y - 1, x - 1);
      if (y < steps || x < steps) continue;
      const cv::Vec2i own =
          sums(y, x) - sums(y - steps, x) - sums(y, x - steps) + sums(y - steps, x - steps);
      if (own[0] < options.hot_spot_nuclei) continue;
      const double share = static_cast<double>(own[1]) / own[0];
      if (best.nuclei == 0 ||
          std::pair{share, Index{own[0]}} > std::pair{best.positive_fraction, best.nuclei}) {
        best = {{(x - steps) * step.x, (y - steps) * step.y},
                {steps * step.x, steps * step.y},
                own[0],
                share};
      }
    }
  }
  return best;
}

void write_density(Runtime& runtime, const Rows& nuclei, const ImageInfo& full, const Box& box,
                   double micrometres, const std::filesystem::path& path) {
  const auto bins = [&](Index pixels, double mpp) {
    return std::max<Index>(1, std::llround(static_cast<double>(pixels) * mpp / micrometres));
  };
  ImageInfo covered = full;
  covered.size = box.size();
  covered.origin = {static_cast<double>(box.begin.x), static_cast<double>(box.begin.y)};
  const ImageInfo place =
      covered.resampled({bins(box.width(), full.mpp->x), bins(box.height(), full.mpp->y)});
  cv::Mat1f density(saturate<int>(place.size.height), saturate<int>(place.size.width), 0.0F);
  for (Index index = 0; index < nuclei.size(); ++index) {
    const std::span<const double> row = nuclei.row(index);
    ++density(bin_of(row[1] - place.origin.y, place.scale.y, density.rows),
              bin_of(row[0] - place.origin.x, place.scale.x, density.cols));
  }
  for (float& value : density)
    value = static_cast<float>(value * 1e6 / place.mpp->x / place.mpp->y);
  Workflow flow;
  flow.write(flow.read(mat_source(density), {.place = place}), path);
  runtime.run(flow, {.devices = Devices::cpu});
}

}  // namespace tilewave::detail
