#pragma once

#include "tilewave/schedulers/costs/cost_map.hpp"

namespace tilewave {

/// A slide at a low level of its pyramid.
struct Overview {
  Size slide;  ///< At full resolution.
  Raster rgb;  ///< At most 900 pixels wide and high.
  /// Of the same size: the share of each pixel that is to be worked on, as `uint8`.
  Raster tissue;
  bool runs_network = false;  ///< As the learned method does.
};

/// Estimates where the work on a slide lies.
using CostFunction = std::function<CostMap(const Overview&)>;

/// Every pixel costs the same.
CostMap cost_by_area(const Overview& overview);

/// Barreiros's (2023): the pixels of grey 150 or darker, after a small closing.
CostMap cost_by_threshold(const Overview& overview);

/// Decoding and the network cost the same for every tile with any tissue. The rest grows with the
/// share of tissue, and with its haematoxylin, which stands for the density of nuclei.
CostMap cost_by_content(const Overview& overview);

}  // namespace tilewave
