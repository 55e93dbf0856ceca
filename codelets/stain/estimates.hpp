#pragma once

#include <span>

#include "tilewave/codelets/stain/deconvolve.hpp"
#include "tilewave/codelets/stain/matrix.hpp"
#include "tilewave/core/pixels/view.hpp"

/// What a sample of a slide's pixels says of its colours. Only those of tissue count.
namespace tilewave::detail {

constexpr Index most_sampled_pixels = 1 << 18;

/// The rows are the two stains as unit vectors, and one at right angles to both.
Matrix basis_of(const Stains& stains);
/// From the densities of red, green and blue to those of that basis.
inline Matrix unmixing_of(const Stains& stains) { return inverse(transposed(basis_of(stains))); }

/// The numbers of `estimate_stains`, and the stains among them.
std::vector<double> macenko_estimate(const ConstView& sample);
inline Stains stains_in(std::span<const double> estimate) {
  return {{estimate[0], estimate[1], estimate[2]}, {estimate[3], estimate[4], estimate[5]}};
}

/// Reinhard's steps from RGB to the cones, and from their logarithms to l, alpha and beta.
constexpr Matrix to_cones{
    {{0.3811, 0.5783, 0.0402}, {0.1967, 0.7244, 0.0782}, {0.0241, 0.1288, 0.8444}}};
inline Matrix to_opponents() { return {unit({1, 1, 1}), unit({1, 1, -2}), unit({1, -1, 0})}; }

/// The means of l, alpha and beta, then their deviations. They are NaN without tissue.
std::vector<double> reinhard_estimate(const ConstView& sample);

}  // namespace tilewave::detail
