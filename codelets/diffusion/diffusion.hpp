#pragma once

#include "tilewave/core/geometry/lengths.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

/// How the flow slows down, where s is the squared gradient over the squared `lambda`.
enum class Diffusivity {
  weickert,     ///< 1 - exp(-3.31488 / s^4), which nearly stops at an edge.
  perona_malik  ///< 1 / (1 + s).
};

/// Lengths are in the finest spacing of the image's pixels, and times in its square.
struct DiffusionOptions {
  /// The gradient above which an edge is kept. 0 takes the 90th percentile of those that are not 0.
  double lambda = 0;
  double sigma = 1;  ///< Of the Gaussian through which edges are seen.
  double tau = 5;    ///< The time of a step.
  int steps = 10;
  Diffusivity diffusivity = Diffusivity::weickert;
  /// The sides of a pixel, in any unit. By default they are those that the image has, or all alike.
  std::optional<Lengths> spacing;
  bool as_float32 = false;  ///< Else the result is rounded to the image's type.
};

/// Smooths noise and keeps edges, by Weickert's additive operator splitting. It takes flat images
/// and volumes of any numeric type, with one diffusivity for all channels. For any `tau`, each
/// channel keeps its mean and stays within its range. NaN and infinities make the run fail.
Image diffuse(const Image& image, const DiffusionOptions& options = {});

}  // namespace tilewave
