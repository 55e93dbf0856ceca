#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// Of the finite values in a column, rounded to millionths as in a file. Values beyond a billion
/// count as a billion. What too few values cannot give is NaN.
struct ColumnSummary {
  std::string name;
  Index count = 0;
  double mean = NAN;
  double deviation = NAN;  ///< That of a sample, which divides by one less than the count.
  double minimum = NAN;
  /// Interpolated between the nearest values, as R and NumPy do by default.
  double lower_quartile = NAN;
  double median = NAN;
  double upper_quartile = NAN;
  double maximum = NAN;
  /// The counts of at most 1024 bins, the first of which starts at the minimum.
  std::vector<Index> histogram;
  double bin_width = NAN;
  double sum = 0;
};

struct TableSummary {
  Index rows = 0;
  std::vector<ColumnSummary> columns;

  /// Throws a `UsageError` if there is no such column.
  const ColumnSummary& operator[](const std::string& name) const;
};

}  // namespace tilewave
