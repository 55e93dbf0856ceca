#pragma once

#include "tilewave/core/pixels/border.hpp"
#include "tilewave/graph/node.hpp"

/// Operations that move pixels, of any type. A pixel's centre lies at its whole coordinates. The
/// pixel size and a scan's place in the world follow the pixels.
namespace tilewave {

/// Integers round and saturate. `nearest` takes halves upwards, and `cubic` is Catmull and Rom's.
enum class Sampling { nearest, linear, cubic };

struct SamplingOptions {
  Sampling sampling = Sampling::linear;
  Border border{BorderRule::constant};
};

/// Adds so many pixels before and after the image, along each axis.
Image pad(const Image& image, Point before, Point after,
          const Border& border = {BorderRule::constant});

Image flip(const Image& image, Axis axis);

/// The same field of view in another number of pixels. It does not blur, so to shrink an image to
/// less than half, `resize_by_area` is better.
Image resize(const Image& image, Size size, Sampling sampling = Sampling::linear);

enum class Canvas {
  same,   ///< As large as the input, which loses its corners.
  whole,  ///< Large enough for all of it.
};

/// Turns each slice about its centre, anticlockwise when the first row is shown on top.
Image rotate(const Image& image, double degrees, Canvas canvas = Canvas::whole,
             const SamplingOptions& options = {});

/// The result's pixel p is sampled at `source(p)`.
Image affine(const Image& image, const Affine& source, Size size,
             const SamplingOptions& options = {});

}  // namespace tilewave
