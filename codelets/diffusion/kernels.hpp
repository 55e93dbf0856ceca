#pragma once

#include <array>

#include "tilewave/codelets/diffusion/diffusion.hpp"
#include "tilewave/codelets/point/elementary.hpp"
#include "tilewave/graph/patterns/line_sweep.hpp"

/// Images are `float32`, and sums are `double`: floats drift on long or stiff runs.
namespace tilewave::detail {

/// The image is blurred along z, y and x, in that order. Central differences follow, and their
/// squares are summed over the axes, then over the channels.
struct Gradient {
  std::array<std::vector<double>, 3> half_bells;
  /// One over twice the spacing. It is 0 for the z of a flat image.
  std::array<double, 3> slopes{};

  Point radius() const {
    return {std::ssize(half_bells[0]) - 1, std::ssize(half_bells[1]) - 1,
            std::ssize(half_bells[2]) - 1};
  }
  Point step() const { return {1, 1, slopes[2] > 0 ? 1 : 0}; }
};

/// 1 - exp(-t) for t from 0, to the last places of a float, and the same on every device.
TILEWAVE_HOST_DEVICE inline float one_minus_decay(float t) {
  constexpr float to_whole = 0x1.8p23F;
  t = t > 20 ? 20 : t;
  const float shifted = to_whole - t * static_cast<float>(1 / ln_2);
  const float r = (to_whole - shifted) * static_cast<float>(ln_2) - t;
  const float square = r * r;
  const float tail = (1.0F / 24 + r * (1.0F / 120)) + square * (1.0F / 720 + r * (1.0F / 5040));
  const float beyond_one = r + square * ((0.5F + r * (1.0F / 6)) + square * tail);
  const auto power = same_bits<float>((same_bits<std::uint32_t>(shifted) + 127) << 23);
  return (1 - power) - power * beyond_one;
}

/// What becomes of a squared gradient.
struct Response {
  enum class Kind { weickert, perona_malik, magnitude };

  template <Kind Chosen>
  TILEWAVE_HOST_DEVICE float of(double square) const {
    if constexpr (Chosen == Kind::weickert) {
      const auto ratio = static_cast<float>(lambda_squared / square);
      return one_minus_decay(3.31488F * ((ratio * ratio) * (ratio * ratio)));
    } else if constexpr (Chosen == Kind::perona_malik) {
      return static_cast<float>(lambda_squared / (lambda_squared + square));
    } else {
      // A quantile leaves NaN out, and so is not taken in by an empty background.
      return static_cast<float>(square > 0 ? std::sqrt(square)
                                           : std::numeric_limits<double>::quiet_NaN());
    }
  }

  /// Calls `function` with the kind as a constant.
  template <class Function>
  void visit(Function&& function) const {
    if (kind == Kind::weickert) return function(std::integral_constant<Kind, Kind::weickert>());
    if (kind == Kind::magnitude) return function(std::integral_constant<Kind, Kind::magnitude>());
    function(std::integral_constant<Kind, Kind::perona_malik>());
  }

  Kind kind = Kind::magnitude;
  double lambda_squared = 1;  ///< Above 0.
};

/// The elimination along a line, whose inputs are the image u and the diffusivity g.
///
/// With w = k (g[i] + g[i + 1]), row i has become (a + w) x[i] - w x[i + 1] = d. That gives
/// x[i] = d r + c x[i + 1], with r = 1 / (a + w) and c = w r, and for the next row a' = 1 + c a and
/// d' = u[i + 1] + c d. Unlike the usual form, this subtracts nothing, however stiff the system. A
/// line starts with a = 1, d = 0 and w = 0, and ends with x = d / a.
///
/// Forward go a, the last g, and each channel's d. Back comes each channel's x, for the last pixel
/// of the stretch before.
struct Elimination {
  enum Carried : Index { carried_a, carried_g, carried_d };

  std::array<double, 3> k{};  ///< For each axis: axes x tau / (2 spacing^2).
};

namespace cpu {
void respond_to_gradient(const Gradient& gradient, Response response, const KernelCall& call);
/// For both directions.
void eliminate(const Elimination& elimination, const LineCall& call, Scratch& scratch);
void average(const KernelCall& call);
}  // namespace cpu

namespace cuda {
void respond_to_gradient(const Gradient& gradient, Response response, const CudaCall& call);
void eliminate(const Elimination& elimination, const LineCall& call, Gpu& gpu);
void average(const CudaCall& call);
}  // namespace cuda

TILEWAVE_HOST_DEVICE inline float mean_of(double a, double b) {
  return static_cast<float>((a + b) * 0.5);
}
TILEWAVE_HOST_DEVICE inline float mean_of(double a, double b, double c) {
  return static_cast<float>((a + b + c) * (1.0 / 3));
}

}  // namespace tilewave::detail
