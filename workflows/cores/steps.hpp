#pragma once

#include "tilewave/workflows/cores/cores.hpp"

namespace tilewave::detail {

/// The radius of a typical core; 0 if there is none. `depths` has each pixel's distance to the
/// glass, and `pieces` the label of its piece of tissue.
double typical_radius(const Raster& depths, const Raster& pieces);

/// Covers the mask with discs, where it looks like cores. Places count in the mask's pixels.
std::vector<Core> place_discs(const Raster& tissue, double radius);

/// Few cores are quite round, so this widens all discs until their rims lie mostly on glass.
void widen_to_glass(std::vector<Core>& cores, const Raster& mask);

/// Gives each its own row and column, and sorts them so.
void number_on_lattice(std::vector<Core>& cores);

inline double distance_between(const Core& a, const Core& b) {
  return std::hypot(a.x - b.x, a.y - b.y);
}

/// The median distance to the nearest other core. There must be two.
double pitch_of(const std::vector<Core>& cores);

}  // namespace tilewave::detail
