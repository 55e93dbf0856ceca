#include "tilewave/codelets/objects/in_volumes.hpp"
#include "tilewave/codelets/objects/shape.hpp"

namespace tilewave::detail {

std::optional<Spacing> physical_spacing(const ImageInfo& image) {
  if (!image.mpp || (image.size.depth > 1 && !image.slice_spacing)) return std::nullopt;
  return Spacing{image.mpp->x, image.mpp->y,
                 image.size.depth > 1 ? *image.slice_spacing : image.mpp->x};
}

Spacing centroid_of(Object object, Size image) {
  const Point origin = voxel_of(object[0].first(), image);
  Point twice_sum;
  for (const Run& run : object) {
    const Point first = voxel_of(run.first(), image) - origin;
    const Index length = run.length();
    twice_sum = twice_sum + Point{length * (2 * first.x + length - 1), 2 * length * first.y,
                                  2 * length * first.z};
  }
  const auto along = [twice_area = static_cast<double>(2 * area_of(object))](Index from,
                                                                             Index sum) {
    return static_cast<double>(from) + static_cast<double>(sum) / twice_area;
  };
  return {along(origin.x, twice_sum.x), along(origin.y, twice_sum.y), along(origin.z, twice_sum.z)};
}

Columns volume_columns(const ImageInfo& objects, const ImageInfo& measured) {
  const std::string unit = physical_spacing(objects) ? "um" : "px";
  Columns columns{{"x", "px"},
                  {"y", "px"},
                  {"z", "px"},
                  {"volume", "px3"},
                  {"volume_" + unit + '3', unit + '3'}};
  for (const std::string length :
       {"box_x_", "box_y_", "box_z_", "box_width_", "box_height_", "box_depth_"})
    columns.emplace_back(length + unit, unit);
  for (const char* stem : {"mean_intensity", "min_intensity", "max_intensity"})
    columns.append(columns_per_channel(stem, measured));
  return columns;
}

void cpu::measure_in_volume(const ImageInfo& image, Object object,
                            std::span<const ConstView> images, std::span<double> row,
                            Scratch& /*scratch*/) {
  const Spacing unit = physical_spacing(image).value_or(Spacing{image.scale.x, image.scale.y, 1});
  const Spacing centroid = centroid_of(object, image.size);
  const PerAxis centre = image.to_full_resolution({centroid[0] + 0.5, centroid[1] + 0.5});
  const Box box = box_of(object, image.size);
  const auto real = [](Index value) { return static_cast<double>(value); };
  const PerAxis corner = image.to_full_resolution({real(box.begin.x), real(box.begin.y)});
  const double voxels = real(area_of(object));
  const std::array shape{centre.x - 0.5,
                         centre.y - 0.5,
                         centroid[2],
                         voxels * image.scale.x * image.scale.y,
                         voxels * unit[0] * unit[1] * unit[2],
                         corner.x / image.scale.x * unit[0],
                         corner.y / image.scale.y * unit[1],
                         real(box.begin.z) * unit[2],
                         real(box.width()) * unit[0],
                         real(box.height()) * unit[1],
                         real(box.depth()) * unit[2]};
  double* const means = std::copy(shape.begin(), shape.end(), row.data());

  const ConstView& pixels = images[0];
  const Index channels = pixels.format.channels;
  visit_sample_type(pixels.format.type, [&]<class T>(T) {
    for (Index channel = 0; channel < channels; ++channel) {
      SampleSum<T> sum = 0;
      double lowest = INFINITY;
      double highest = -INFINITY;
      for (const Run& run : object) {
        const Point first = voxel_of(run.first(), image.size) - pixels.box.begin;
        const T* sample = pixels.row<T>(first.y, first.z) + first.x * channels + channel;
        for (Index x = 0; x < run.length(); ++x, sample += channels) {
          sum += *sample;
          lowest = std::min<double>(lowest, *sample);
          highest = std::max<double>(highest, *sample);
        }
      }
      means[channel] = static_cast<double>(sum) / voxels;
      means[channels + channel] = lowest;
      means[2 * channels + channel] = highest;
    }
  });
}

}  // namespace tilewave::detail
