#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave {

/// How `analyse_nuclei` would divide a slide among ranks.
struct SlidePlan {
  Size working_size;  ///< In pixels of the working resolution, as is the tile's side.
  Index tile = 0;
  Size tiles;                      ///< Along each axis.
  std::vector<double> tile_costs;  ///< In raster order, and 0 for bare glass.
  std::vector<double> speeds;
  Partitioner partitioner = Partitioner::automatic;
  Partition parts;
  double seconds = 0;  ///< From the cost map to the parts.
  Raster overview;

  std::string to_json() const;
  /// The parts in colours, over the slide's overview.
  Raster picture() const;
};

/// Reads only a low level of the slide. There is a part for each speed.
SlidePlan plan_slide(Runtime& runtime, const std::filesystem::path& slide,
                     const std::vector<double>& speeds, const NucleiOptions& options = {});

/// What `analyse_nuclei` would take on so many ranks like this one. It reads as little.
Forecast forecast_nuclei(Runtime& runtime, const std::filesystem::path& slide, int ranks,
                         const NucleiOptions& options = {});

}  // namespace tilewave
