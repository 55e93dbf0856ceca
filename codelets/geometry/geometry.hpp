#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// The box must lie within the image. Measurements still refer to the whole.
Image crop(const Image& image, const Box& box);

/// Each new pixel is the mean over the area that it covers, rounded for integers. A binary image
/// gives the share that is set, as `uint8` from 0 to 255. Slices stay as they are.
Image resize_by_area(const Image& image, Index width, Index height);

/// Every n-th pixel of every n-th row, from the first on. n is the least that leaves at most so
/// many pixels in a slice. Unlike averaging, this keeps the spread of the values. Takes no binary
/// image.
Image thin_out(const Image& image, Index most_pixels);

/// The image, with `fill` wherever `cells` is not set. That is a coarse binary image of the same
/// field of view, which every rank holds whole; pixel x lies in cell x * cells / pixels. Tiles
/// without a set cell are never read, computed or stored.
Image keep_where(const Image& image, const Image& cells, double fill = 0);

/// Lets a stage declare parts of an image empty: the same, for the cells of about `cell` pixels
/// that a set pixel of `mask` lies in. Later stages skip the tiles that are all `fill`. As cells
/// decide and not tiles, the result does not depend on those.
Image keep_near(const Image& image, const Image& mask, Index cell = 64, double fill = 0);

}  // namespace tilewave
