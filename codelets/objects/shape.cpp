#include "tilewave/codelets/objects/shape.hpp"

#include <cstring>
#include <numbers>

namespace tilewave::detail {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

/// In the order of the table's columns.
struct BasicFeatures {
  double x, y, area;
  double physical_area, box_x, box_y, box_width, box_height, perimeter, major_axis, minor_axis;
  double eccentricity, orientation, circularity, extent;
};

struct Moments {
  double area;
  PerAxis centre;
  PerAxis variance;
  double covariance;
};

/// The sums are exact, so that a symmetric object has exactly equal variances.
Moments moments_of(const ShapeSums& sums, Point origin) {
  using Wide = ShapeSums::Wide;
  const auto area = static_cast<double>(sums.area);
  const auto central = [&](Wide products, Wide a, Wide b) {
    return static_cast<double>(sums.area * products - a * b) / (area * area);
  };
  return {area,
          {static_cast<double>(origin.x) + static_cast<double>(sums.sum_x) / area,
           static_cast<double>(origin.y) + static_cast<double>(sums.sum_y) / area},
          {central(sums.three_sum_xx / 3, sums.sum_x, sums.sum_x),
           central(sums.sum_yy, sums.sum_y, sums.sum_y)},
          central(sums.sum_xy, sums.sum_x, sums.sum_y)};
}

double perimeter_of(const ShapeSums& sums) {
  return static_cast<double>(sums.straight) + static_cast<double>(sums.slanted) * sqrt2 +
         static_cast<double>(sums.bent) * (1 + sqrt2) / 2;
}

}  // namespace

void describe_shape(const ImageInfo& image, Object object, const ShapeSums& sums,
                    std::span<double> row) {
  const Box box = box_of(object);
  const Moments moments = moments_of(sums, object[0].first());
  const PerAxis unit = image.mpp.value_or(image.scale);

  const double xx = moments.variance.x * (unit.x * unit.x);
  const double yy = moments.variance.y * (unit.y * unit.y);
  const double xy = moments.covariance * (unit.x * unit.y);
  const double spread = std::sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
  const double major = (xx + yy) / 2 + spread;
  const double minor = std::max(0.0, (xx + yy) / 2 - spread);
  const double tie = xy > 0 ? pi / 4 : -pi / 4;
  const double perimeter = perimeter_of(sums);
  // A pixel's centre is at its whole coordinates, and its corner half a pixel before.
  const PerAxis centre = image.to_full_resolution({moments.centre.x + 0.5, moments.centre.y + 0.5});
  const PerAxis corner = image.to_full_resolution(
      {static_cast<double>(box.begin.x), static_cast<double>(box.begin.y)});

  const BasicFeatures features{
      .x = centre.x - 0.5,
      .y = centre.y - 0.5,
      .area = moments.area * image.scale.x * image.scale.y,
      .physical_area = moments.area * unit.x * unit.y,
      .box_x = corner.x / image.scale.x * unit.x,
      .box_y = corner.y / image.scale.y * unit.y,
      .box_width = static_cast<double>(box.width()) * unit.x,
      .box_height = static_cast<double>(box.height()) * unit.y,
      .perimeter = perimeter * std::sqrt(unit.x * unit.y),
      .major_axis = 4 * std::sqrt(major),
      .minor_axis = 4 * std::sqrt(minor),
      .eccentricity = major > 0 ? std::sqrt(1 - minor / major) : 0,
      .orientation = xx == yy ? tie : std::atan2(2 * xy, yy - xx) / 2,
      .circularity = perimeter > 0 ? 4 * pi * moments.area / (perimeter * perimeter) : NAN,
      .extent = moments.area / static_cast<double>(box.size().pixels())};
  std::memcpy(row.data(), &features, sizeof features);
}

}  // namespace tilewave::detail
