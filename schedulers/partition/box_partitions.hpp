#pragma once

#include "tilewave/schedulers/partition/partition.hpp"

namespace tilewave::detail {

/// Columns and rows of tiles, through all layers.
struct PartBox {
  Box box;
  int part;
};

/// For the partitioners whose parts are boxes. These are disjoint, and hold every tile that is not
/// empty.
std::vector<PartBox> cut_into_boxes(Size tiles, std::span<const double> costs,
                                    std::span<const double> speeds, Partitioner partitioner);

}  // namespace tilewave::detail
