#pragma once

#include <vector>

#include "tilewave/core/pixels/view.hpp"

namespace tilewave {

/// A whole image in memory. It starts out as zeros.
class Raster {
 public:
  Raster() = default;
  Raster(Size size, PixelFormat format);
  /// A copy of the view's pixels, moved to the origin.
  explicit Raster(const ConstView& pixels);

  Size size() const { return size_; }
  PixelFormat format() const { return format_; }
  View view() { return View::packed(bytes_.data(), Box::of(size_), format_); }
  ConstView view() const { return ConstView::packed(bytes_.data(), Box::of(size_), format_); }

  /// One sample of any type; a binary one is 0 or 1. Use `view()` for speed.
  double get(Point where, int channel = 0) const;
  void set(Point where, double value, int channel = 0);

 private:
  void check_inside(Point where, int channel) const;

  Size size_;
  PixelFormat format_;
  std::vector<std::byte> bytes_;
};

}  // namespace tilewave
