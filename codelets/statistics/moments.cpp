#include "tilewave/codelets/statistics/declare.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/codelets/statistics/sums.hpp"

namespace tilewave {
namespace {

using namespace detail;
__extension__ using Wide = __int128;

struct Moments {
  /// By the formula of Chan, Golub and LeVeque (1979).
  void add(const Moments& other) {
    const long double gap = count == 0 ? 0 : other.sum / other.count - sum / count;
    spread += other.spread + gap * gap * count * other.count / (count + other.count);
    sum += other.sum;
    count += other.count;
  }

  long double count = 0;
  long double sum = 0;
  long double spread = 0;  ///< The sum of the squared distances from the mean.
};

Moments moments_of(const std::vector<double>& sums, bool is_float) {
  Moments all;
  for (int group = 0; group < Sums::groups; ++group) {
    const auto term = [&](int which) {
      const int place = Sums::place(group, which);
      return static_cast<Wide>(sums[place]) * static_cast<Wide>(Sums::half) +
             static_cast<Wide>(sums[place + 1]);
    };
    const Wide count = term(Sums::count);
    if (count == 0) continue;
    constexpr auto split = static_cast<Wide>(Sums::split);
    const Wide sum = term(Sums::high) * split + term(Sums::low);
    const Wide squares =
        (term(Sums::high_high) * split + 2 * term(Sums::high_low)) * split + term(Sums::low_low);
    // Around a whole number near the mean, so that nothing cancels after rounding.
    const Wide centre = sum / count;
    const auto rest = static_cast<long double>(sum % count);
    const auto around = static_cast<long double>(squares - centre * (2 * sum - centre * count));
    const auto number = static_cast<long double>(count);
    const int unit = Sums::unit_of(is_float, group);
    all.add({number, std::ldexp(static_cast<long double>(sum), unit),
             std::ldexp(around - rest * rest / number, 2 * unit)});
  }
  const double above = sums[Sums::infinities];
  const double below = sums[Sums::infinities + 1];
  if (above + below == 0) return all;
  return {1, (above > 0 ? INFINITY : 0) - (below > 0 ? INFINITY : 0), NAN};
}

Declaration from_moments(std::string name, std::string summary,
                         long double (*result)(const Moments&)) {
  return of_samples(std::move(name), std::move(summary), {}, [result](const Call& call) {
    const bool is_float = call.image().format().type == SampleType::float32;
    return call.emit(Reduce{.start = std::vector<double>(Sums::size),
                            .add_pixels = cpu::add_up,
                            .conclude =
                                [=](const std::vector<double>& sums, Statistics) {
                                  const auto number =
                                      static_cast<double>(result(moments_of(sums, is_float)));
                                  return std::vector<double>{std::isnan(number) ? NAN : number};
                                },
                            .cuda = bind_cuda<cuda::add_up>()});
  });
}

const Operation sum_operation(from_moments("sum", "Adds up all samples",
                                           [](const Moments& all) { return all.sum; }));
const Operation mean_operation(from_moments("mean", "Finds the mean of all samples",
                                            [](const Moments& all) {
                                              return all.sum / all.count;
                                            }));
const Operation variance_operation(from_moments("variance", "Finds the variance of all samples",
                                                [](const Moments& all) {
                                                  return all.spread / all.count;
                                                }));
const Operation deviation_operation(
    from_moments("deviation", "Finds the standard deviation of all samples",
                 [](const Moments& all) { return std::sqrt(all.spread / all.count); }));

/// Gives some of the lowest and the highest, in that order.
Declaration from_extremes(std::string name, std::string summary, int first, int count) {
  return of_samples(std::move(name), std::move(summary), {}, [=](const Call& call) {
    const SampleType type = call.image().format().type;
    return call.emit(Reduce{.start = {no_key, no_key},
                            .add_pixels = cpu::find_extremes,
                            .combine = [](double a, double b) { return std::min(a, b); },
                            .conclude =
                                [=](const std::vector<double>& keys, Statistics) {
                                  if (keys[0] > no_key - keys[1])
                                    return std::vector<double>(count, NAN);
                                  const std::array both{value_of_key(type, keys[0]),
                                                        value_of_key(type, no_key - keys[1])};
                                  return std::vector(both.begin() + first,
                                                     both.begin() + first + count);
                                },
                            .cuda = bind_cuda<cuda::find_extremes>()});
  });
}

const Operation lowest_operation(from_extremes("lowest", "Finds the lowest sample", 0, 1));
const Operation highest_operation(from_extremes("highest", "Finds the highest sample", 1, 1));
const Operation extremes_operation(from_extremes("extremes",
                                                 "Finds the lowest sample and the highest", 0, 2));

}  // namespace

Statistic minimum(const Image& image) { return Statistic(lowest_operation({image})); }
Statistic maximum(const Image& image) { return Statistic(highest_operation({image})); }
Statistic extremes(const Image& image) { return Statistic(extremes_operation({image})); }
Statistic sum(const Image& image) { return Statistic(sum_operation({image})); }
Statistic mean(const Image& image) { return Statistic(mean_operation({image})); }
Statistic variance(const Image& image) { return Statistic(variance_operation({image})); }
Statistic deviation(const Image& image) { return Statistic(deviation_operation({image})); }

}  // namespace tilewave
