#pragma once

#include "tilewave/graph/runtime.hpp"

namespace tilewave {

/// One disc of tissue on a microarray.
struct Core {
  /// From 1, at the top left of the array.
  int row = 0;
  int column = 0;
  /// In full-resolution pixels.
  double x = 0;
  double y = 0;
  double radius = 0;
};

struct CoreOptions {
  /// In full-resolution pixels. Without it, the radius of the typical whole core is taken.
  std::optional<double> radius;
  /// How much darker than the glass tissue is, in 8-bit values.
  double contrast = 4;
  OpenOptions open;
  RunOptions run;
  /// If not empty, the graph is drawn there before it runs.
  std::filesystem::path dot_file;
};

struct FoundCores {
  std::vector<Core> cores;  ///< By row, then by column. All have one radius.
  Raster picture;           ///< The overview with a circle around each, and lines along the grid.
  Report report;
};

/// For a bright-field slide or picture in RGB or 8-bit grey. The grid may be turned by up to 45
/// degrees, bent, and have gaps.
FoundCores find_cores(Runtime& runtime, const std::filesystem::path& slide,
                      const CoreOptions& options = {});

/// What that would take on so many ranks like this one. Nearly all of it goes to the overview.
Forecast forecast_cores(Runtime& runtime, const std::filesystem::path& slide, int ranks,
                        const CoreOptions& options = {});

/// CSV with the columns `row,column,x,y,radius`.
void save_cores(const std::filesystem::path& path, const std::vector<Core>& cores);
/// The columns may be in any order, and others are passed over.
std::vector<Core> read_cores(const std::filesystem::path& path);

}  // namespace tilewave
