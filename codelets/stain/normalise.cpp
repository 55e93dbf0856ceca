#include "tilewave/codelets/stain/normalise.hpp"

#include "tilewave/codelets/geometry/geometry.hpp"
#include "tilewave/codelets/point/colour_map.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/stain/estimates.hpp"
#include "tilewave/codelets/stain/maps.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Estimate = std::span<const double>;

/// Round figures for a well-stained section, laid out as the estimates are.
constexpr std::array reinhard_target{3.65, -0.056, 0.022, 0.24, 0.045, 0.009};
constexpr std::array macenko_target{0.65, 0.70, 0.29, 0.216, 0.801, 0.558, 0.86, 0.45};

ConeRemixing reinhard_map(Statistics estimates) {
  constexpr double least_deviation = 1e-6;
  // What varies much less than the target is not faded, but even. Its noise would become nuclei.
  constexpr double highest_gain = 4;
  const Estimate from = estimates[0];
  const Estimate to = estimates.size() > 1 ? estimates[1] : Estimate(reinhard_target);
  Matrix gains = identity;
  Vector shift{};
  for (std::size_t axis = 0; axis < 3 && !std::isnan(from[0] + to[0]); ++axis) {
    double& gain = gains.at(axis).at(axis);
    if (std::min(from[3 + axis], to[3 + axis]) > least_deviation)
      gain = std::min(to[3 + axis] / from[3 + axis], highest_gain);
    shift.at(axis) = to[axis] - gain * from[axis];
  }
  // A density is the logarithm of white less that of the light.
  const Vector white = std::log10(255) * Vector{1, 1, 1};
  const Matrix back = transposed(to_opponents());
  const Matrix remix = back * gains * to_opponents();
  return {Mixing(to_cones), Mixing(remix, white - remix * white - back * shift),
          Mixing(inverse(to_cones))};
}

Remixing macenko_map(Statistics estimates) {
  const Estimate from = estimates[0];
  const Estimate to = estimates.size() > 1 ? estimates[1] : Estimate(macenko_target);
  const auto is_blank = [](Estimate estimate) {
    return std::isnan(estimate[6]) && std::isnan(estimate[7]);
  };
  if (is_blank(from) || is_blank(to)) return {Mixing(identity)};
  Matrix gains{};
  for (const std::size_t stain : {0, 1}) {
    const double gain = to[6 + stain] / from[6 + stain];
    gains.at(stain).at(stain) = std::isnan(gain) ? 1 : gain;
  }
  return {Mixing(transposed(basis_of(stains_in(to))) * gains * unmixing_of(stains_in(from)))};
}

const Operation gather_operation({
    .name = "colours of a sample",
    .inputs = {rgb_input()},
    .build = [](const Call& call) { return call.emit(Gather{reinhard_estimate}); },
    .is_unlisted = true,
});

Statistic estimate_colours(const Image& rgb) {
  return Statistic(gather_operation({thin_out(rgb, most_sampled_pixels)}));
}

/// One way to normalise, as its operations with and without a target.
class Method {
 public:
  template <class Map>
  Method(const std::string& name, const std::string& summary, Statistic (*estimate)(const Image&),
         Map (*map)(Statistics))
      : estimate_(estimate),
        to_default_(mapping(name, {rgb_input(), statistic_input("own")}, map)),
        to_target_(
            mapping(name, {rgb_input(), statistic_input("own"), statistic_input("target")}, map)),
        listed_({.name = name,
                 .summary = summary + " a typical H&E",
                 .inputs = {rgb_input()},
                 .build = [this](const Call& call) { return apply(call.image(), {}); }}),
        listed_with_target_(
            {.name = name + "-to",
             .summary = summary + " a target image",
             .inputs = {rgb_input(), rgb_input("target")},
             .build = [this](const Call& call) { return apply(call.image(), {call.image(1)}); }}) {}

  Image apply(const Image& rgb, const NormaliseOptions& options) const {
    const Statistic own = estimate_(options.sample.value_or(rgb));
    return Image(options.target ? to_target_({rgb, own, estimate_(*options.target)})
                                : to_default_({rgb, own}));
  }

 private:
  template <class Map>
  static Declaration mapping(const std::string& name, const std::vector<InputRule>& inputs,
                             Map (*map)(Statistics)) {
    return {.name = name,
            .inputs = inputs,
            .cost = 10,
            .build = [map](const Call& call) { return call.emit(colour_map(map)); },
            .is_unlisted = true};
  }

  Statistic (*estimate_)(const Image&);
  Operation to_default_;
  Operation to_target_;
  Operation listed_;
  Operation listed_with_target_;
};

const Method reinhard("reinhard", "Matches the mean and spread of the colours to", estimate_colours,
                      reinhard_map);
const Method macenko("macenko", "Matches the colours and strengths of the stains to",
                     estimate_stains, macenko_map);

}  // namespace

Image normalise_reinhard(const Image& rgb, const NormaliseOptions& options) {
  return reinhard.apply(rgb, options);
}

Image normalise_macenko(const Image& rgb, const NormaliseOptions& options) {
  return macenko.apply(rgb, options);
}

}  // namespace tilewave
