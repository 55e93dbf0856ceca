#pragma once

#include <functional>

#include "tilewave/core/image_info.hpp"
#include "tilewave/core/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// Lays out an object's box, with one more pixel all around, as a flat array.
class Patch {
 public:
  explicit Patch(Object object) : box_(box_of(object).grown({1, 1})) {}

  const Box& box() const { return box_; }
  Index stride() const { return box_.width(); }
  Index size() const { return box_.size().pixels(); }
  Index start_of(const Run& run) const {
    return (run.y - box_.begin.y) * stride() + run.begin - box_.begin.x;
  }

  /// Calls `visit(place)` for each pixel of the object, in raster order.
  template <class Visit>
  void for_each_pixel(Object object, Visit&& visit) const {
    for (const Run& run : object) {
      const Index start = start_of(run);
      for (Index at = start; at < start + run.length(); ++at) visit(at);
    }
  }

 private:
  Box box_;
};

/// In the order of the table's columns.
struct BasicFeatures {
  double x, y, area;
  double physical_area, box_x, box_y, box_width, box_height, perimeter, major_axis, minor_axis;
  double eccentricity, orientation, circularity, extent;
};

namespace cpu {

/// The squared distance of each pixel of the object, in raster order, to the nearest pixel of the
/// image outside it; `no_background` if there is none.
constexpr Index no_background = Index{1} << 62;
std::span<const Index> squared_distances(Size image, Object object, const Patch& patch, Scratch&);

void paint_distance(Size image, Object object, Index id, const View& distances, Scratch&);
void split_by_distance(Size image, double depth, Object object,
                       const std::function<void(Object)>& emit, Scratch&);

BasicFeatures basic_features(const ImageInfo& image, Object object, Scratch&);
/// Writes one mean per channel.
void mean_intensities(Object object, const ConstView& image, std::span<double> means);

}  // namespace cpu
}  // namespace tilewave::detail
