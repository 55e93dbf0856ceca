#include "tilewave/codelets/outlines/contrast.hpp"

#include <numeric>

#include "tilewave/codelets/filters/gaussian.hpp"
#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/outlines/outlines.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Counts = std::span<const double>;

double sum_of_powers(Counts counts, int power) {
  double sum = 0;
  for (int value = 0; value < std::ssize(counts); ++value)
    sum += counts[value] * (power == 1 ? value : value * value);
  return sum;
}

double otsu_threshold(Counts counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double total_sum = sum_of_powers(counts, 1);
  double below = 0;
  double sum = 0;
  double best = 0;
  double threshold = 0;
  for (int value = 0; value < std::ssize(counts); ++value) {
    below += counts[value];
    sum += value * counts[value];
    if (below == 0 || below == total) continue;
    const double gap = (total_sum - sum) / (total - below) - sum / below;
    if (const double between = below * (total - below) * gap * gap; between > best) {
      best = between;
      threshold = value + 0.5;
    }
  }
  return threshold;
}

/// Takes the histograms of the smoothed stain, its background, and the peaks that are their
/// difference.
ContrastCurve curve_for(double factor, double least, std::span<const Counts> histograms) {
  const double threshold = factor * otsu_threshold(histograms[2]);
  // The background beneath the peaks, weighted by their height. Since (b + p)^2 = b^2 + 2bp + p^2,
  // the histograms hold the sum of the products.
  const double products = (sum_of_powers(histograms[0], 2) - sum_of_powers(histograms[1], 2) -
                           sum_of_powers(histograms[2], 2)) /
                          2;
  const double peaks = sum_of_powers(histograms[2], 1);
  const double background = peaks > 0 ? products / peaks : 0;
  return {static_cast<float>(background),
          static_cast<float>(1 / std::sqrt(threshold * threshold + least * least))};
}

InputRule byte_input(std::string name) { return {std::move(name), {SampleType::uint8}, 1}; }

const Fields<ContrastOptions> contrast_fields{
    Param<&ContrastOptions::sigma>{"sigma", "of a Gaussian against noise", 0, 10},
    Param<&ContrastOptions::background_radius>{"background-radius",
                                               "of an octagon that no nucleus can hold", 1, 1000},
    Param<&ContrastOptions::threshold_factor>{"threshold-factor", "times Otsu's threshold", 0, 100},
    Param<&ContrastOptions::least_threshold>{"least-threshold", "in levels of the stain", 1, 1000}};

const Operation curve_operation({
    .name = "contrast",
    .inputs = {byte_input("stain"), byte_input("background"), statistic_input("smooth"),
               statistic_input("background"), statistic_input("peaks")},
    .parameters = contrast_fields.parameters(),
    .cost = 0.5,
    .build =
        [](const Call& call) {
          const ContrastOptions options = contrast_fields.options(call.arguments());
          const auto curve =
              std::bind_front(curve_for, options.threshold_factor, options.least_threshold);
          Pointwise pattern{grey_format, [curve](const KernelCall& pixels) {
                              cpu::apply_contrast(curve(pixels.statistics), pixels);
                            }};
          if constexpr (built_with_cuda) {
            pattern.cuda = [curve](const CudaCall& pixels) {
              cuda::apply_contrast(curve(pixels.statistics), pixels);
            };
          }
          return call.emit(pattern);
        },
    .is_unlisted = true,
});

const Operation contrast_operation({
    .name = "nuclear-contrast",
    .summary = "Scales a nuclear stain by how far it stands out in a sample of the slide",
    .inputs = {byte_input("stain"), byte_input("sample")},
    .parameters = contrast_fields.parameters(),
    .build =
        [](const Call& call) {
          const ContrastOptions options = contrast_fields.options(call.arguments());
          const auto smooth = [&](int input) { return gaussian(call.image(input), options.sigma); };
          const auto background = [&](int input) {
            return open(smooth(input), octagon(options.background_radius));
          };
          return curve_operation({call.image(), background(0), histogram(smooth(1)),
                                  histogram(background(1)), histogram(smooth(1) - background(1))},
                                 call.arguments());
        },
});

}  // namespace

Image nuclear_contrast(const Image& stain, const Image& sample, const ContrastOptions& options) {
  return Image(contrast_operation({stain, sample}, contrast_fields.arguments(options)));
}

}  // namespace tilewave
