#include "tilewave/workflows/label_file.hpp"

#include "tilewave/io/files/file.hpp"
#include "tilewave/tilewave.hpp"

namespace tilewave {
namespace {

Image packed_colours(const Image& rgb) {
  const Image wide = cast(rgb, SampleType::int32);
  return channel(wide, 0) * 65536 + channel(wide, 1) * 256 + channel(wide, 2);
}

Statistic count_of(const Image& mask) { return sum(cast(mask, SampleType::uint8)); }

/// What a pass over the image finds.
struct Census {
  Census(Workflow& flow, const Image& image, const Image& values, const Image& varies)
      : range(flow.collect(extremes(select(where_not_zero(image), values,
                                           maximum(values, highest_value(values.format().type)))))),
        highest(flow.collect(maximum(values))),
        brightest(flow.collect(maximum(channel(image, 0)))),
        colourful(flow.collect(count_of(varies))),
        between(flow.collect(count_of(where_not_zero(image) & (channel(image, 0) < 250)))),
        on_edges(flow.collect(count_of(find_boundaries(values) & (channel(image, 0) < 250)))) {}

  Result<std::vector<double>> range, highest, brightest, colourful, between, on_edges;
};

}  // namespace

Image where_not_zero(const Image& image) {
  Image mask = channel(image, 0) != 0;
  for (int index = 1; index < image.format().channels; ++index)
    mask = mask | (channel(image, index) != 0);
  return mask;
}

ObjectsAs inspect_objects(Runtime& runtime, const SourcePtr& source, ObjectsAs asked,
                          RunOptions options) {
  const PixelFormat format = source->info().levels[0].format;
  if (asked == ObjectsAs::mask || format.is_binary()) return ObjectsAs::mask;
  if (asked != ObjectsAs::automatic && format.channels == 1) return ObjectsAs::labels;
  Workflow flow;
  const Image image = flow.read(source);
  Image varies = channel(image, 0) != channel(image, format.channels - 1);
  for (int index = 1; index + 1 < format.channels; ++index)
    varies = varies | (channel(image, 0) != channel(image, index));
  const Census census(flow, image, format == rgb_format ? packed_colours(image) : channel(image, 0),
                      varies);
  options.trace.clear();
  options.progress = nullptr;
  runtime.run(flow, options);

  const std::filesystem::path& path = source->info().path;
  const bool is_colourful = census.colourful.get()[0] > 0;
  if (is_colourful && format != rgb_format)
    fail_on(path, "its channels differ, so it holds no one set of objects",
            "pick one with 'tilewave apply channel'");
  const ObjectsAs labels = is_colourful ? ObjectsAs::colours : ObjectsAs::labels;
  if (asked != ObjectsAs::automatic) return labels;

  const double value = census.highest.get()[0];
  const double lowest = census.range.get()[0];
  const bool is_8_bit = format.type == SampleType::uint8;
  if (lowest == value &&
      (is_8_bit || value == 1 || value == 255 || value == highest_value(format.type)))
    return ObjectsAs::mask;
  // A label has an inside. The shades of a blurred or compressed mask have none.
  if (is_8_bit && census.brightest.get()[0] >= 250 &&
      census.on_edges.get()[0] > 0.9 * census.between.get()[0]) {
    fail_on(path, "it has soft edges, and so is neither a mask nor labels",
            "run 'tilewave apply threshold' first, or say which it is with 'apply --objects'");
  }
  return labels;
}

Objects objects_in(const Image& image, ObjectsAs kind) {
  if (kind == ObjectsAs::mask) return find_objects(where_not_zero(image));
  return objects_from_labels(kind == ObjectsAs::colours ? packed_colours(image)
                                                        : channel(image, 0));
}

}  // namespace tilewave
