#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// Samples of a Gaussian, scaled to a sum of 1, or of its derivative.
inline std::vector<double> bell(double sigma, double radius, Index order = 0) {
  std::vector<double> weights;
  double total = 0;
  for (auto at = -static_cast<int>(radius); at <= radius; ++at) {
    const double sigmas = at == 0 ? 0 : at / sigma;
    const double height = std::exp(-0.5 * sigmas * sigmas);
    double hermite = 1;
    double lower = 0;
    for (int degree = 0; degree < order; ++degree) {
      lower = std::exchange(hermite, sigmas * hermite - degree * lower);
    }
    weights.push_back(height * hermite / std::pow(-sigma, order));
    total += height;
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

/// From the centre outwards, up to three times `sigma`, rounded up.
inline std::vector<double> half_bell(double sigma) {
  const std::vector<double> whole = bell(sigma, std::ceil(3 * sigma));
  return {whole.begin() + std::ssize(whole) / 2, whole.end()};
}

}  // namespace tilewave::detail
