#include "tilewave/codelets/objects/objects.hpp"

#include "tilewave/codelets/components/area_range.hpp"
#include "tilewave/codelets/distance/by_lines.hpp"
#include "tilewave/codelets/objects/in_volumes.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/core/objects/volume.hpp"
#include "tilewave/graph/patterns/label_pieces.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Fields<FindOptions> find_fields{
    Param<&FindOptions::connectivity>{"connectivity",
                                      connectivity_parameter({}, "the components").help},
    Param<&FindOptions::largest_side>{
        "largest-side", "wider or higher components are left out; 0 keeps all", 0, INT32_MAX}};

const Operation label_pieces_operation({
    .name = "label-pieces",
    .inputs = {mask_input()},
    .parameters = {connectivity_parameter(Connectivity::eight, "the components")},
    .cost = 1,
    .build = [](const Call& call) { return call.emit(LabelPieces{connectivity_of(call)}); },
    .cpu_only = "it lists runs of pixels, which only the CPU keeps",
    .is_unlisted = true,
});

const Operation find_operation({
    .name = "label",
    .summary = "Numbers the connected components, in raster order",
    .inputs = {mask_input()},
    .parameters = find_fields.parameters(),
    .cost = 0.3,
    .build = [](const Call& call) -> Node {
      const auto [connectivity, largest_side] = find_fields.options(call.arguments());
      if (call.image().size().depth == 1) return call.emit(FindObjects{connectivity, largest_side});
      if (largest_side != 0) call.refuse("largest-side is for flat images");
      return label_pieces_operation({call.image()}, {{"connectivity", connectivity}});
    },
});

const Operation volume_objects_operation({
    .name = "find objects",
    .inputs = {grey_input("labels")},
    .build = [](const Call& call) { return call.emit(ObjectsFromLabels{.keeps_labels = false}); },
    .cpu_only = "it lists runs of pixels, which only the CPU keeps",
    .is_unlisted = true,
});

const Operation volume_watershed_operation({
    .name = "watershed",
    .inputs = {objects_input()},
    .parameters = {{"depth"}},
    .cost = 100,
    .build =
        [](const Call& call) {
          return call.emit(ObjectTransform{
              .cpu =
                  std::bind_front(cpu::split_in_volume, call.input(0).info(), call.number("depth")),
              .takes_volumes = true,
              .working_bytes = [size = call.input(0).info().size](Object object) {
                return 20 * box_of(object, size).size().pixels() + 24 * area_of(object);
              }});
        },
    .cpu_only = "each object is flooded through one queue",
    .is_unlisted = true,
});

/// Four arrays of levels and labels over its box, one of squares, and lists of its pixels.
Index watershed_bytes(Object object) { return 24 * Patch(object).size() + 32 * area_of(object); }

const Operation watershed_operation({
    .name = "watershed",
    .summary = "Splits objects at their necks, by a watershed of the distance",
    .inputs = {objects_input()},
    .parameters = {{"depth", "by how many pixels a peak of the distance must stand out", 1, 0,
                    1e6}},
    .cost = 4,
    .build =
        [](const Call& call) {
          const Size image = call.input(0).info().size;
          if (image.depth > 1) return volume_watershed_operation({call.input(0)}, call.arguments());
          const double depth = call.number("depth");
          return call.emit(
              ObjectTransform{.cpu = std::bind_front(cpu::split_by_distance, image, depth),
                              .cuda = bind_cuda<cuda::split_by_distance>(image, depth),
                              .working_bytes = watershed_bytes});
        },
});

const Operation filter_operation({
    .name = "filter-objects",
    .summary = "Keeps the objects whose area is in a range",
    .inputs = {objects_input()},
    .parameters = area_fields.parameters(),
    .cost = 0.1,
    .build =
        [](const Call& call) {
          return call.emit(ObjectFilter{
              [test = area_test(call)](Object object) { return test.takes_area(area_of(object)); },
              true});
        },
    .cpu_only = no_pixels,
});

const Operation paint_operation({
    .name = "paint-labels",
    .summary = "Gives each pixel the id of its object",
    .inputs = {objects_input()},
    .cost = 0.5,
    .build =
        [](const Call& call) {
          return call.emit(Paint{{SampleType::int32}, cpu::paint_id, bind_cuda<cuda::paint_ids>()});
        },
});

const Operation distance_operation({
    .name = "distance",
    .summary = "Gives each pixel of a mask its exact distance to the background",
    .inputs = {mask_input()},
    .parameters = {lengths_parameter("spacing", "of the pixels; 0 leaves an axis out", 1e9)},
    .build = [](const Call& call) -> Node {
      return distance_by_lines(call.image(), lengths_of(call, "spacing"));
    },
});

const Operation count_operation({
    .name = "count",
    .summary = "Counts the objects",
    .inputs = {objects_input()},
    .cost = 0.01,
    .build =
        [](const Call& call) {
          return call.emit(
              Reduce{.start = {0}, .add_object = [](Object, std::span<double> sum) { ++sum[0]; }});
        },
    .cpu_only = no_pixels,
});

}  // namespace

void detail::cpu::paint_id(Object object, Index id, const View& labels, Scratch& /*scratch*/) {
  const std::int32_t label = label_for(id);
  const Box box = labels.box;
  for (const Run& run : object) {
    if (run.y < box.begin.y || run.y >= box.end.y) continue;
    const Index first = std::max<Index>(run.begin, box.begin.x);
    const Index count = std::min<Index>(run.end, box.end.x) - first;
    if (count > 0)
      std::fill_n(labels.row<std::int32_t>(run.y - box.begin.y) + (first - box.begin.x), count,
                  label);
  }
}

Objects find_objects(const Image& mask, const FindOptions& options) {
  const Node found = find_operation({mask}, find_fields.arguments(options));
  return Objects(found.kind() == NodeKind::objects ? found : volume_objects_operation({found}));
}

Objects split_touching(const Objects& objects, double depth) {
  return Objects(watershed_operation({objects}, {{"depth", depth}}));
}

Objects split_touching(const Image& mask, double depth) {
  return split_touching(find_objects(mask), depth);
}

Objects filter_by_area(const Objects& objects, const AreaRange& range) {
  return Objects(filter_operation({objects}, area_fields.arguments(range)));
}

Image label(const Objects& objects) { return Image(paint_operation({objects})); }

Image label(const Image& mask, Connectivity connectivity) {
  // That way is faster, but every rank holds a few numbers for each row of each tile.
  constexpr Index most_pixels = Index{1} << 28;
  if (mask.size().depth > 1 || (mask.format().is_binary() && mask.size().pixels() <= most_pixels))
    return Image(label_pieces_operation({mask}, {{"connectivity", connectivity}}));
  return label(find_objects(mask, {.connectivity = connectivity}));
}

Image distance(const Image& mask, const Lengths& spacing) {
  return Image(distance_operation({mask}, {{"spacing", argument_of(spacing)}}));
}

Statistic count(const Objects& objects) { return Statistic(count_operation({objects})); }

}  // namespace tilewave
