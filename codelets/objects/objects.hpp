#pragma once

#include "tilewave/codelets/components/components.hpp"
#include "tilewave/core/geometry/lengths.hpp"

namespace tilewave {

struct FindOptions {
  Connectivity connectivity = Connectivity::eight;
  /// Wider or higher components are left out, and counted in the report. 0 keeps all.
  Index largest_side = 0;
};

/// The connected components of a binary image or volume. One rank holds each, at 12 bytes per run
/// of pixels.
Objects find_objects(const Image& mask, const FindOptions& options = {});

/// Splits objects at their necks, by a watershed of the exact distance to the background.
///
/// Distances are rounded down to 1/256 pixel, and peaks that stand out by no more than `depth`
/// pixels are levelled. The remaining peaks are the markers. From them the object is flooded
/// downwards, 8-connected, in synchronous rounds per level: a pixel joins its highest labelled
/// neighbour, and on a tie the marker that comes first in raster order.
///
/// In a volume, distances follow its spacing and count in the finest axis's pixels, and a voxel
/// joins the first of its 26 neighbours to be flooded.
Objects split_touching(const Objects& objects, double depth = 1);
Objects split_touching(const Image& mask, double depth = 1);

/// In a volume, the area is the number of voxels.
Objects filter_by_area(const Objects& objects, const AreaRange& range);

/// Each object's id as `int32`, and 0 elsewhere.
Image label(const Objects& objects);
Image label(const Image& mask, Connectivity connectivity = Connectivity::eight);

/// The exact Euclidean distance from each set pixel to the nearest that is not, as `float32`.
/// Pixels beyond the image do not count, so a full mask gives infinity. `spacing` is the size of a
/// pixel; an axis with 0 is left out, so {1, 1, 0} treats each slice of a volume by itself.
Image distance(const Image& mask, const Lengths& spacing = 1);

/// One number: how many objects there are.
Statistic count(const Objects& objects);

}  // namespace tilewave
