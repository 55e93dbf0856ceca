#pragma once

#include "tilewave/core/host_device.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"

/// Distances between mean colours. Doubles decide unless it is close, and then integers do.
namespace tilewave::detail {

/// Far above the rounding errors in a squared distance.
constexpr double too_close_to_call = 1e-6;

/// The squared distance between two means, times the squares of both areas.
template <class Number, class Sums>
TILEWAVE_HOST_DEVICE Number scaled_distance(const Sums& a, const Sums& b) {
  Number total = 0;
  for (int channel = 0; channel < ColourSums::most_channels; ++channel) {
    const Number difference = static_cast<Number>(a.sums[channel]) * static_cast<Number>(b.area) -
                              static_cast<Number>(b.sums[channel]) * static_cast<Number>(a.area);
    total += difference * difference;
  }
  return total;
}

struct Likeness {
  static constexpr int parts = 16;

  /// `Wide` must hold 2^22 times the squares of both areas.
  template <class Wide, class Sums>
  TILEWAVE_HOST_DEVICE bool merges(const Sums& a, const Sums& b) const {
    const double areas = static_cast<double>(a.area) * static_cast<double>(b.area);
    const double scale = areas * areas;
    const double excess = parts * scaled_distance<double>(a, b) - square_in_parts * scale;
    if (std::abs(excess) > too_close_to_call * scale) return excess < 0;
    const ColourSums one = exactly(a);
    const ColourSums other = exactly(b);
    const Wide both = static_cast<Wide>(one.area) * other.area;
    return parts * scaled_distance<Wide>(one, other) < square_in_parts * both * both;
  }

  template <class Sums>
  TILEWAVE_HOST_DEVICE static ColourSums exactly(const Sums& given) {
    return {static_cast<Index>(given.area),
            {static_cast<Index>(given.sums[0]), static_cast<Index>(given.sums[1]),
             static_cast<Index>(given.sums[2])}};
  }

  int square_in_parts = 0;  ///< Of the threshold.
};

/// These take regions of any size.
bool regions_merge(Likeness likeness, const ColourSums& a, const ColourSums& b);
int compare_distances(const ColourSums& from, const ColourSums& a, const ColourSums& b);

}  // namespace tilewave::detail
