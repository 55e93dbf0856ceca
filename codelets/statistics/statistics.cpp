#include "tilewave/codelets/statistics/statistics.hpp"

#include <numeric>

#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/statistics/kernels.hpp"

namespace tilewave {
namespace {

using namespace detail;

Reduce counting() {
  return {.start = std::vector<double>(byte_values),
          .add_pixels = cpu::count_values,
          .cuda = bind_cuda<cuda::count_values>()};
}

std::vector<double> quantile_of(double share, std::vector<double> counts) {
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const double needed = std::max(1.0, share * counts.back());
  return {
      static_cast<double>(std::lower_bound(counts.begin(), counts.end(), needed) - counts.begin())};
}

const Operation histogram_operation({
    .name = "histogram",
    .summary = "Counts the pixels of each value",
    .inputs = {{"image", {SampleType::uint8}, 1}},
    .build = [](const Call& call) { return call.emit(counting()); },
});

const Operation quantile_operation({
    .name = "quantile",
    .summary = "Finds the lowest value that a share of the pixels do not exceed",
    .inputs = {{"image", {SampleType::uint8}, 1}},
    .parameters = {{"share", "0.5 gives the median", 0.5, 0, 1}},
    .build =
        [](const Call& call) {
          Reduce reduce = counting();
          reduce.conclude = std::bind_front(quantile_of, call.number("share"));
          return call.emit(reduce);
        },
});

}  // namespace

Statistic histogram(const Image& image) { return Statistic(histogram_operation({image})); }

Statistic quantile(const Image& image, double share) {
  return Statistic(quantile_operation({image}, {{"share", share}}));
}

}  // namespace tilewave
