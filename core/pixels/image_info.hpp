#pragma once

#include <optional>

#include "tilewave/core/geometry/affine.hpp"
#include "tilewave/core/pixels/pixel.hpp"

namespace tilewave {

/// A real number for each of the first two axes.
struct PerAxis {
  double x = 0;
  double y = 0;

  friend bool operator==(const PerAxis&, const PerAxis&) = default;
};

/// Where a scan lies in the world.
struct Orientation {
  Affine to_world;  ///< From the index of a pixel to its centre, in millimetres.
  int space = 1;    ///< NIfTI's code: 1 for the scanner's, 4 for MNI 152, and so on.
};

/// All that is known of an image before any pixel is computed.
struct ImageInfo {
  Size size;
  PixelFormat format;
  std::optional<PerAxis> mpp;  ///< Micrometres per pixel.
  /// The corner (x, y) of a pixel lies at `origin + scale * (x, y)` in the full-resolution image
  /// that this one was cut or resampled from. A flip or a turn begins anew.
  PerAxis origin;
  PerAxis scale{1, 1};
  std::optional<double> slice_spacing;  ///< In micrometres.
  std::optional<Orientation> orientation;
  /// If the channels are a series in time: the seconds between them, or 0 if that is not known.
  std::optional<double> time_step;
  std::vector<std::string> channel_names;  ///< One for each channel, or none.

  ImageInfo with_format(PixelFormat other) const;
  /// The same field of view in another number of pixels.
  ImageInfo resampled(Size other) const;
  /// Of an image whose pixel p has its centre at `source(p)` in this one.
  ImageInfo mapped(Size other, const Affine& source) const;

  PerAxis to_full_resolution(PerAxis at) const {
    return {origin.x + at.x * scale.x, origin.y + at.y * scale.y};
  }
};

namespace detail {
/// Where the pixels of one image have their centres in another of the same field of view.
Affine same_field_of_view(Size from, Size to);
}  // namespace detail

}  // namespace tilewave
