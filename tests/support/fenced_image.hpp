#pragma once

#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave::test {

/// A caller's own memory, with gaps between its rows, between pages that cannot be touched.
class FencedImage {
 public:
  /// Any number chooses a layout: which fence the pixels touch, and which way up they lie.
  FencedImage(Size size, PixelFormat format, int layout);
  FencedImage(const FencedImage&) = delete;
  FencedImage& operator=(const FencedImage&) = delete;
  ~FencedImage();

  /// Of a copy that cannot be written to.
  static SourcePtr source(const Raster& pixels, int layout);

  const View& view() const { return view_; }
  /// Leaves it as new. Throws if anything has been written beside the pixels.
  Raster take_pixels();

 private:
  View view_;
  std::byte* room_;
  Index room_bytes_;
};

}  // namespace tilewave::test
