#pragma once

#include "tilewave/codelets/geometry/transform.hpp"
#include "tilewave/graph/patterns/kernel.hpp"

/// Values between pixels. All devices weigh along x first, then y, then z.
namespace tilewave::detail {

/// The pixels that a place on one axis takes its value from.
template <class Real, int Count>
struct AxisTaps {
  static constexpr Index beyond = -1;  ///< The constant border.

  std::array<Index, Count> places;  ///< From the corner of the input's view.
  std::array<Real, Count> weights;
};

/// Serves linear sampling of flat bytes, with twice the lanes of a float and errors below 0.016. A
/// value has seven bits after the point, and a weight has fifteen.
using Fixed = std::int16_t;
constexpr int fixed_bits = 7;

template <class T, int Count, int Slices>
using RealFor =
    std::conditional_t<std::is_same_v<T, std::uint8_t> && Count == 2 && Slices == 1, Fixed,
                       std::conditional_t<std::is_same_v<T, std::int32_t>, double, float>>;

/// For a part from 0 to 1.
template <class Real>
TILEWAVE_HOST_DEVICE Real as_weight(double part) {
  if constexpr (std::is_same_v<Real, Fixed>) {
    const int weight = static_cast<int>(part * 65536 + 1) >> 1;
    return static_cast<Fixed>(weight > INT16_MAX ? INT16_MAX : weight);
  } else {
    return static_cast<Real>(part);
  }
}

/// `saturate` for a value that is finite and near the type's range, in a form that becomes vector
/// code.
template <class T, class Real>
TILEWAVE_HOST_DEVICE T rounded_sample(Real value) {
  if constexpr (std::is_same_v<Real, Fixed>) {
    return static_cast<T>(static_cast<Fixed>(value + (1 << (fixed_bits - 1))) >> fixed_bits);
  } else if constexpr (sizeof(T) == 4) {
    return saturate<T>(value);
  } else {
    constexpr int lift = std::is_signed_v<T> ? 1 << 15 : 0;  // So that the cast rounds down.
    constexpr int lowest = std::numeric_limits<T>::lowest();
    constexpr int highest = std::numeric_limits<T>::max();
    constexpr Real half = 0.5;
    const int whole = static_cast<int>(value + (lift + half)) - lift;
    const int raised = whole < lowest ? lowest : whole;
    return static_cast<T>(raised > highest ? highest : raised);
  }
}

/// For a place that lies `part` of a pixel beyond a whole one.
template <int Count, class Real>
TILEWAVE_HOST_DEVICE std::array<Real, Count> weights_at(Real part) {
  if constexpr (Count == 1) {
    return {1};
  } else if constexpr (std::is_same_v<Real, Fixed>) {
    return {0, part};  // The first is implied.
  } else if constexpr (Count == 2) {
    return {1 - part, part};
  } else {
    const Real rest = 1 - part;
    const Real half = 0.5;
    return {-half * part * rest * rest, 1 + half * part * part * (3 * part - 5),
            1 + half * rest * rest * (3 * rest - 5), -half * rest * part * part};
  }
}

struct Sampler {
  /// The part of the input that a box of the output needs.
  Box footprint(const Box& box) const;

  /// Whether each axis follows from the same axis alone.
  bool keeps_axes() const;
  /// Whether each slice comes from one slice.
  constexpr bool keeps_slices() const {
    const auto& row = source.rows[2];
    return row[0] == 0 && row[1] == 0 && row[2] == 1 && row[3] == 0;
  }

  template <class Real, int Count>
  TILEWAVE_HOST_DEVICE AxisTaps<Real, Count> taps(int axis, Point pixel, const Box& view) const {
    const double place = source.along(axis, static_cast<double>(pixel.x),
                                      static_cast<double>(pixel.y), static_cast<double>(pixel.z));
    const double whole = std::floor(Count == 1 ? place + 0.5 : place);
    AxisTaps<Real, Count> found{{}, weights_at<Count>(as_weight<Real>(place - whole))};
    const Index length = axis == 0 ? input.width : (axis == 1 ? input.height : input.depth);
    const Index corner = axis == 0 ? view.begin.x : (axis == 1 ? view.begin.y : view.begin.z);
    for (int tap = 0; tap < Count; ++tap) {
      const Index at = static_cast<Index>(whole) - (Count - 1) / 2 + tap;
      const bool is_constant = border.rule == BorderRule::constant && (at < 0 || at >= length);
      found.places[tap] =
          is_constant ? found.beyond : place_within(at, length, border.rule) - corner;
    }
    return found;
  }

  Size input;
  Sampling sampling;
  Border border;
  Affine source;
};

/// The sum of `weight * value_at(tap)`; with one tap, that value itself, in its own type.
template <class Real, int Count, class Value>
TILEWAVE_HOST_DEVICE auto weigh_taps(const std::array<Real, Count>& weights,
                                     const Value& value_at) {
  if constexpr (Count == 1) {
    return value_at(0);
  } else if constexpr (std::is_same_v<Real, Fixed>) {
    constexpr int lift = sizeof(value_at(0)) == 1 ? fixed_bits : 0;
    const auto first = static_cast<Fixed>(value_at(0) << lift);
    const auto rise = static_cast<Fixed>((value_at(1) << lift) - first);
    return static_cast<Fixed>(first + static_cast<Fixed>(((rise * weights[1] >> 14) + 1) >> 1));
  } else {
    Real sum = weights[0] * static_cast<Real>(value_at(0));
    for (int tap = 1; tap < Count; ++tap) sum += weights[tap] * static_cast<Real>(value_at(tap));
    return sum;
  }
}

/// Writes one sample of the output, counted from its corner; x counts the channels too.
template <class T, int Count, int Slices>
struct SampleOnce {
  using Real = RealFor<T, Count, Slices>;

  TILEWAVE_HOST_DEVICE void operator()(Point at) const {
    const int channels = output.format.channels;
    const auto channel = static_cast<int>(at.x % channels);
    const Point pixel = output.box.begin + Point{at.x / channels, at.y, at.z};
    const auto xs = sampler.taps<Real, Count>(0, pixel, input.box);
    const auto ys = sampler.taps<Real, Count>(1, pixel, input.box);
    const auto zs = sampler.taps<Real, Slices>(2, pixel, input.box);
    const auto value = weigh_taps<Real, Slices>(zs.weights, [&](int z) {
      return weigh_taps<Real, Count>(ys.weights, [&](int y) {
        return weigh_taps<Real, Count>(xs.weights, [&](int x) {
          if ((xs.places[x] | ys.places[y] | zs.places[z]) < 0) return fill;
          return input.row<T>(ys.places[y], zs.places[z])[xs.places[x] * channels + channel];
        });
      });
    });
    T& result = output.row<T>(at.y, at.z)[at.x];
    if constexpr (Count == 1) {
      result = value;
    } else {
      result = rounded_sample<T>(value);
    }
  }

  ConstView input;
  View output;
  T fill;
  Sampler sampler;  ///< Last, or the emulator could take padding for an address.
};

/// Calls `visit` with the `SampleOnce` that suits the call.
template <class Visit>
void visit_sampling(const Sampler& sampler, const ConstView& input, const View& output,
                    Visit visit) {
  visit_sample_type(output.format.type, [&]<class T>(T) {
    const T fill = saturate<T>(sampler.border.value);
    const auto with = [&]<int Count>() {
      if (sampler.keeps_slices())
        return visit(SampleOnce<T, Count, 1>{input, output, fill, sampler});
      visit(SampleOnce<T, Count, Count>{input, output, fill, sampler});
    };
    if (sampler.sampling == Sampling::nearest) with.template operator()<1>();
    if (sampler.sampling == Sampling::linear) with.template operator()<2>();
    if (sampler.sampling == Sampling::cubic) with.template operator()<4>();
  });
}

namespace cpu {
void sample(const Sampler& sampler, const KernelCall& call);
}

namespace cuda {
void sample(const Sampler& sampler, const CudaCall& call);
}

}  // namespace tilewave::detail
