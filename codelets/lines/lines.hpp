#pragma once

#include "tilewave/core/pixels/border.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

enum class LineKind {
  both,  ///< Dark and bright lines.
  dark,  ///< Lines that are darker than their surroundings.
  bright,
  edges,  ///< Steps, by the first derivative in place of the second.
};

struct LineOptions {
  LineKind kind = LineKind::both;
  /// Standard deviations across the line and along it, in pixels. Each pair of two different ones
  /// is a scale.
  std::vector<double> widths{1, 2, 3};
  std::vector<double> lengths{3, 5, 7};
  int orientations = 36;  ///< An even number, over half a turn.
  /// The least that is divided by. 0 takes 1 for integers, and 0.001 for floats.
  double floor = 0;
  Border border{BorderRule::reflect};
};

/// Images of `float32`. Where no filter responds, all are 0.
struct Lines {
  Image response;
  /// Of the strongest filter: its direction in degrees, anticlockwise from the x axis when the
  /// first row is shown on top, and its scale.
  Image orientation;
  Image width;
  Image length;
};

/// Geusebroek's line detector, on one channel or on the grey of RGB, slice by slice: the greatest
/// `length * width * |I * G''| / (I * G)` over all scales and orientations. G is a Gaussian that
/// ends at three standard deviations and sums to 1. G'' is its derivative across the line, less the
/// multiple of G that makes it sum to 0. A filter near a NaN does not count.
Lines detect_lines(const Image& image, const LineOptions& options = {});

}  // namespace tilewave
