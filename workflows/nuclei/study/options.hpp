#pragma once

#include <optional>
#include <vector>

#include "tilewave/graph/fields.hpp"

namespace tilewave {

enum class Compartment { nucleus, cell };

/// What is made of the nuclei once they are found. docs/studies.md has the definitions.
struct StudyOptions {
  static constexpr double usual_expansion_um = 5;

  /// How far a cell reaches beyond its nucleus. Fluorescence and a `dab_compartment` of the cell
  /// take the usual distance without it; other slides then get no cells.
  std::optional<double> expand_um;
  /// The thresholds of 2+ and 3+. `MeasureOptions::dab_threshold` is then that of 1+.
  std::optional<std::array<double, 2>> dab_grades;
  Compartment dab_compartment = Compartment::nucleus;
  std::optional<double> hot_spot_mm2;
  Index hot_spot_nuclei = 100;  ///< The fewest that a hot spot may have.
  std::optional<std::vector<double>> neighbours_um;
};

}  // namespace tilewave
