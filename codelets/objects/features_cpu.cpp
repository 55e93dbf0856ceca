#include <array>
#include <numbers>

#include "tilewave/codelets/objects/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

struct Moments {
  double area;
  PerAxis centre;
  PerAxis variance;
  double covariance;
};

/// The sums are exact, so that a symmetric object has exactly equal variances.
Moments moments_of(Object object, Point corner) {
  __extension__ using Wide = __int128;
  Wide n = 0;
  Wide sum_x = 0;
  Wide sum_y = 0;
  Wide sum_xx = 0;
  Wide sum_yy = 0;
  Wide sum_xy = 0;
  for (const Run& run : object) {
    const Index x = run.begin - corner.x;
    const Index y = run.y - corner.y;
    const Index length = run.length();
    const Index steps = length * (length - 1) / 2;
    const Wide along = length * x + steps;
    n += length;
    sum_x += along;
    sum_y += Wide{length} * y;
    sum_xx += 3 * (along + steps) * x + Wide{steps} * (2 * length - 1);  // Three times the sum.
    sum_yy += Wide{length} * y * y;
    sum_xy += along * y;
  }
  const auto area = static_cast<double>(n);
  const auto central = [&](Wide products, Wide a, Wide b) {
    return static_cast<double>(n * products - a * b) / (area * area);
  };
  return {area,
          {static_cast<double>(corner.x) + static_cast<double>(sum_x) / area,
           static_cast<double>(corner.y) + static_cast<double>(sum_y) / area},
          {central(sum_xx / 3, sum_x, sum_x), central(sum_yy, sum_y, sum_y)},
          central(sum_xy, sum_x, sum_y)};
}

/// Each pixel on the border counts by how many others lie beside it and at its corners (Benkrid
/// and Crookes, as scikit-image has it).
double perimeter_of(Object object, const Patch& patch, Scratch& scratch) {
  const Index row = patch.stride();
  const auto inside = scratch.filled<std::uint8_t>(patch.size(), 0);
  const auto border = scratch.filled<std::uint8_t>(patch.size(), 0);
  const auto places = scratch.array<Index>(area_of(object) + 1);
  for (const Run& run : object) std::fill_n(&inside[patch.start_of(run)], run.length(), 1);
  Index count = 0;
  patch.for_each_pixel(object, [&](Index at) {
    border[at] = 1 - (inside[at - 1] & inside[at + 1] & inside[at - row] & inside[at + row]);
    places[count] = at;
    count += border[at];
  });
  std::array<std::array<Index, 5>, 5> kinds{};
  for (const Index at : places.first(count)) {
    const int sides = border[at - 1] + border[at + 1] + border[at - row] + border[at + row];
    const int corners =
        border[at - row - 1] + border[at - row + 1] + border[at + row - 1] + border[at + row + 1];
    ++kinds[sides][corners];
  }
  const Index straight =
      kinds[2][0] + kinds[3][0] + kinds[2][1] + kinds[3][1] + kinds[2][2] + kinds[3][2];
  const Index slanted = kinds[0][2] + kinds[1][3];
  const Index bent = kinds[1][1] + kinds[1][2];
  return static_cast<double>(straight) + static_cast<double>(slanted) * sqrt2 +
         static_cast<double>(bent) * (1 + sqrt2) / 2;
}

}  // namespace

BasicFeatures basic_features(const ImageInfo& image, Object object, Scratch& scratch) {
  const Patch patch(object);
  const Box box = patch.box().grown({-1, -1});
  const Moments moments = moments_of(object, box.begin);
  const PerAxis unit = image.mpp.value_or(image.scale);

  const double xx = moments.variance.x * (unit.x * unit.x);
  const double yy = moments.variance.y * (unit.y * unit.y);
  const double xy = moments.covariance * (unit.x * unit.y);
  const double spread = std::sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
  const double major = (xx + yy) / 2 + spread;
  const double minor = std::max(0.0, (xx + yy) / 2 - spread);
  const double tie = xy > 0 ? pi / 4 : -pi / 4;
  const double perimeter = perimeter_of(object, patch, scratch);
  // A pixel's centre is at its whole coordinates, and its corner half a pixel before.
  const PerAxis centre = image.to_full_resolution({moments.centre.x + 0.5, moments.centre.y + 0.5});
  const PerAxis corner = image.to_full_resolution(
      {static_cast<double>(box.begin.x), static_cast<double>(box.begin.y)});

  return {.x = centre.x - 0.5,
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
}

void mean_intensities(Object object, const ConstView& image, std::span<double> means) {
  const Index channels = image.format.channels;
  const auto area = static_cast<double>(area_of(object));
  visit_sample_type(image.format.type, [&]<class T>(T) {
    for (Index channel = 0; channel < channels; ++channel) {
      std::conditional_t<std::is_integral_v<T>, Index, double> sum = 0;
      for (const Run& run : object) {
        const T* row = image.row<T>(run.y - image.box.begin.y) + channel;
        for (Index x = run.begin; x < run.end; ++x) sum += row[(x - image.box.begin.x) * channels];
      }
      means[channel] = static_cast<double>(sum) / area;
    }
  });
}

}  // namespace tilewave::detail::cpu
