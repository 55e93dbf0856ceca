#include "tilewave/codelets/objects/features.hpp"

#include "tilewave/codelets/objects/in_volumes.hpp"
#include "tilewave/codelets/objects/labels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

/// A label image often states no spacing, where the image that is measured does.
ImageInfo spaced(const Call& call) {
  ImageInfo info = call.input(0).info();
  if (!info.mpp) info.mpp = call.image(1).info().mpp;
  if (!info.slice_spacing) info.slice_spacing = call.image(1).info().slice_spacing;
  return info;
}

const Operation volume_operation({
    .name = "measure",
    .inputs = {objects_input(), {"image", numeric_types()}},
    .cost = 2,
    .build =
        [](const Call& call) {
          return call.emit(Measure{.columns = volume_columns(spaced(call), call.image(1).info()),
                                   .cpu = std::bind_front(cpu::measure_in_volume, spaced(call)),
                                   .takes_volumes = true});
        },
    .cpu_only = "it only walks along runs",
    .is_unlisted = true,
});

const Operation measure_operation({
    .name = "measure",
    .summary = "Measures the position, shape and mean intensity of each object",
    .inputs = {objects_input(), {"image", numeric_types()}},
    .cost = 1,
    .build = [](const Call& call) -> Node {
      const ImageInfo info = spaced(call);
      return with_labels(Table(info.size.depth > 1
                                   ? volume_operation({call.input(0), call.input(1)})
                                   : call.emit(Measure{basic_columns(info, call.image(1).info()),
                                                       std::bind_front(cpu::measure, info),
                                                       bind_cuda<cuda::measure>(info)})));
    },
});

}  // namespace

Columns detail::columns_per_channel(const std::string& stem, const ImageInfo& image) {
  if (image.format.channels == 1) return {ColumnInfo(stem)};
  Columns columns;
  for (int channel = 0; channel < image.format.channels; ++channel)
    columns.emplace_back(
        stem + '_' +
        (image.channel_names.empty() ? std::to_string(channel) : image.channel_names[channel]));
  return columns;
}

Columns detail::basic_columns(const ImageInfo& objects, const ImageInfo& measured) {
  const std::string unit = objects.mpp ? "um" : "px";
  Columns columns{{"x", "px"}, {"y", "px"}, {"area", "px2"}, {"area_" + unit + '2', unit + '2'}};
  for (const std::string length : {"box_x_", "box_y_", "box_width_", "box_height_", "perimeter_",
                                   "major_axis_", "minor_axis_"})
    columns.emplace_back(length + unit, unit);
  columns.append({"eccentricity", {"orientation", "rad"}, "circularity", "extent"});
  columns.append(columns_per_channel("mean_intensity", measured));
  return columns;
}

Table detail::with_labels(const Table& table) {
  const Objects objects = objects_of(table);
  return has_labels(objects) ? join(labels_of(objects).table(), table) : table;
}

Table measure(const Objects& objects, const Image& image) {
  return Table(measure_operation({objects, image}));
}

}  // namespace tilewave
