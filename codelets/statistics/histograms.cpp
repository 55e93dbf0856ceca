#include <numeric>

#include "tilewave/codelets/statistics/declare.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Numbers = std::vector<double>;

/// `binning` may depend on the operation's statistics, but not in its number of bins.
Reduce counting(int bins, const std::function<Binning(Statistics)>& binning) {
  Reduce reduce{
      .start = Numbers(bins),
      .add_pixels = [binning](const ConstView& pixels, Statistics given, std::span<double> counts) {
        cpu::count_in_bins(binning(given), pixels, counts);
      }};
  if (const std::function<void(Binning, const ConstView&, std::span<double>, Gpu&)> launch =
          bind_cuda<cuda::count_in_bins>()) {
    reduce.cuda = [=](const ConstView& pixels, Statistics given, std::span<double> counts,
                      Gpu& gpu) { launch(binning(given), pixels, counts, gpu); };
  }
  return reduce;
}

const Fields<Bins> bin_fields{
    Param<&Bins::count>{"bins", "how many", 1, most_bins},
    Param<&Bins::lowest>{"lowest", "the start of the first bin", -1e39, 1e39},
    Param<&Bins::highest>{"highest", "the end of the last bin, which it includes", -1e39, 1e39}};

const Operation histogram_operation(of_samples(
    "histogram", "Counts the samples in bins of one width", bin_fields.parameters(),
    [](const Call& call) {
      const Bins bins = bin_fields.options(call.arguments());
      const Binning binning{static_cast<int>(bins.count), bins.lowest, bins.highest};
      if (binning.highest <= binning.lowest) call.refuse("highest must be above lowest");
      return call.emit(counting(binning.bins, [binning](Statistics) { return binning; }));
    }));

/// One pass of a search for a quantile's key. Between passes go the digits that are known, and the
/// place of the quantile among the samples that have them.
Node emit_digit(const Call& call, int unknown_bits, double share) {
  const SampleType type = call.image().format().type;
  const int bits = std::min(unknown_bits, PixelFormat{type}.sample_bits() == 32 ? 11 : 8);
  const int shift = unknown_bits - bits;
  const auto prefix = [](Statistics before) { return before.empty() ? 0 : before[0][0]; };
  Reduce reduce = counting(1 << bits, [=](Statistics before) {
    return Binning{
        .bins = 1 << bits, .shift = shift, .prefix = static_cast<std::uint32_t>(prefix(before))};
  });
  reduce.conclude = [=](Numbers counts, Statistics before) -> Numbers {
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    if (counts.back() == 0) return shift == 0 ? Numbers{NAN} : Numbers{0, 0};
    const double place = before.empty() ? std::max(1.0, share * counts.back()) : before[0][1];
    const auto digit = std::lower_bound(counts.begin(), counts.end(), place) - counts.begin();
    const double key = prefix(before) * (1 << bits) + static_cast<double>(digit);
    if (shift == 0) return {value_of_key(type, key)};
    return {key, place - (digit == 0 ? 0 : counts[digit - 1])};
  };
  return call.emit(reduce);
}

const Operation next_digit_operation({
    .name = "quantile-digit",
    .inputs = {{"image"}, statistic_input("search")},
    .parameters = {{"unknown-bits"}},
    .build =
        [](const Call& call) {
          return emit_digit(call, static_cast<int>(call.integer("unknown-bits")), 0);
        },
    .is_unlisted = true,
});

const Operation quantile_operation(of_samples(
    "quantile", "Finds the lowest sample that a share of them do not exceed",
    {{"share", "0.5 gives the median", 0.5, 0, 1}}, [](const Call& call) {
      const auto bits = static_cast<int>(call.image().format().sample_bits());
      const int step = bits == 32 ? 11 : 8;
      Node search = emit_digit(call, bits, call.number("share"));
      for (int unknown = bits - step; unknown > 0; unknown -= step) {
        search = next_digit_operation({call.image(), search}, {{"unknown-bits", unknown}});
      }
      return search;
    }));

/// The last bin of the darker class. If only one bin has samples, it is that.
double otsu_bin(const Numbers& counts) {
  double total = 0;
  double total_sum = 0;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    total += counts[bin];
    total_sum += counts[bin] * static_cast<double>(bin);
  }
  double best = total_sum / total;
  double widest = 0;
  double dark = 0;
  double dark_sum = 0;
  for (std::size_t bin = 0; dark + counts[bin] < total; ++bin) {
    dark += counts[bin];
    dark_sum += counts[bin] * static_cast<double>(bin);
    const double gap = dark_sum / dark - (total_sum - dark_sum) / (total - dark);
    if (const double between = dark * (total - dark) * gap * gap; between > widest) {
      widest = between;
      best = static_cast<double>(bin);
    }
  }
  return best;
}

const Operation otsu_within_operation({
    .name = "otsu-within",
    .inputs = {{"image"}, statistic_input("extremes")},
    .build =
        [](const Call& call) {
          const bool is_float = call.image().format().type == SampleType::float32;
          const int bins = is_float ? byte_values : most_bins;
          const auto binning = [=](Statistics range) {
            const double lowest = range[0][0];
            const double highest = range[0][1];
            if (std::isinf(highest - lowest))
              throw UsageError("otsu: the image has infinite samples; clamp it first");
            return Binning{
                bins, lowest,
                is_float ? highest : lowest + bins * std::ceil((highest - lowest + 1) / bins)};
          };
          Reduce reduce = counting(bins, binning);
          reduce.conclude = [=](const Numbers& counts, Statistics range) -> Numbers {
            const Binning used = binning(range);
            if (std::isnan(used.lowest)) return {NAN};
            const double width = (used.highest - used.lowest) / bins;
            return {used.lowest + otsu_bin(counts) * width + (is_float ? width / 2 : width - 1)};
          };
          return call.emit(reduce);
        },
    .is_unlisted = true,
});

const Operation otsu_operation(of_samples(
    "otsu", "Finds the threshold that best parts the samples in two", {}, [](const Call& call) {
      if (call.image().format().type != SampleType::uint8) {
        return otsu_within_operation({call.image(), extremes(call.image())});
      }
      Reduce reduce = counting(byte_values, [](Statistics) {
        return Binning{byte_values, 0, byte_values};
      });
      reduce.conclude = [](const Numbers& counts, Statistics) { return Numbers{otsu_bin(counts)}; };
      return call.emit(reduce);
    }));

}  // namespace

Statistic histogram(const Image& image, const Bins& bins) {
  return Statistic(histogram_operation({image}, bin_fields.arguments(bins)));
}

Statistic quantile(const Image& image, double share) {
  return Statistic(quantile_operation({image}, {{"share", share}}));
}

Statistic otsu(const Image& image) { return Statistic(otsu_operation({image})); }

}  // namespace tilewave
