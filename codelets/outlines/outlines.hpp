#pragma once

#include "tilewave/graph/node.hpp"

/// Both take one channel of `uint8`.
namespace tilewave {

/// The level of `nuclear_contrast` where there is no stain.
constexpr double unstained_contrast = 32;

struct ContrastOptions {
  /// In pixels: a Gaussian against noise, and the radius of an octagon that no nucleus can hold.
  double sigma = 1.6;
  int background_radius = 14;
  /// The unit of contrast is this times Otsu's threshold, added in quadrature to the least, in
  /// levels.
  double threshold_factor = 1.03;
  double least_threshold = 15;
};

/// How far a nuclear stain stands out from its surroundings, on a scale that suits the slide: the
/// rim of a typical nucleus lies near 90. The scale comes from `sample`, which is the same stain in
/// some or all of the slide.
Image nuclear_contrast(const Image& stain, const Image& sample,
                       const ContrastOptions& options = {});

struct OutlineOptions {
  double largest_radius = 22;  ///< In pixels, as is the area.
  double min_area = 0;
  double min_score = 0.12;
};

/// Fits a closed outline around each seed, along the falling edges of `nuclear_contrast`. Of those
/// that overlap, it keeps the ones that look most like nuclei. Each object depends only on the
/// pixels within eight times the largest radius.
Objects outline_nuclei(const Image& contrast, const Image& seeds,
                       const OutlineOptions& options = {});

}  // namespace tilewave
