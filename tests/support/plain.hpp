#pragma once

#include <functional>
#include <tilewave/tilewave.hpp>

/// Whole-image versions of the operations, written for clarity and sharing no code with them.
namespace plain {

using tilewave::Box;
using tilewave::Connectivity;
using tilewave::Index;
using tilewave::PixelFormat;
using tilewave::Point;
using tilewave::Raster;
using tilewave::Size;

std::vector<Point> pixels_of(Size size);
bool is_inside(Point at, Size size);

/// Sets each sample to `value(pixel, channel)`.
Raster make(Size size, PixelFormat format, const std::function<double(Point, int)>& value);
Raster make_mask(Size size, const std::function<bool(Point)>& is_set);

/// The element holds the offsets with |dx|, |dy| <= radius and |dx| + |dy| <= diagonal.
Raster erode(const Raster& image, Index radius, Index diagonal);
Raster dilate(const Raster& image, Index radius, Index diagonal);

Raster reconstruct(const Raster& marker, const Raster& mask, Connectivity connectivity);

/// The connected sets of equal pixels, in raster order, each starting with its first pixel.
using Region = std::vector<Point>;
std::vector<Region> regions(const Raster& image, Connectivity connectivity);

/// Numbers the non-zero regions that `keep` accepts.
Raster label(const Raster& image, Connectivity connectivity,
             const std::function<bool(const Region&)>& keep = nullptr);
Raster nonzero(const Raster& image);
Raster fill_holes(const Raster& mask, Connectivity background);
Raster select_seeded(const Raster& mask, const Raster& seeds, Connectivity connectivity);
Raster label_by_area(const Raster& image, Index at_least, Index below, Connectivity connectivity);

/// Infinite if no pixel is clear.
double distance_at(const Raster& mask, Point at);
Raster split_touching(const Raster& mask, double depth);

Raster resize_by_area(const Raster& image, Size size);
Raster keep_where(const Raster& image, const Raster& cells, double fill);

}  // namespace plain
