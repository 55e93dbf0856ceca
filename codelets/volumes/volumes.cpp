#include "tilewave/codelets/volumes/volumes.hpp"

#include "tilewave/codelets/functors/built_in.hpp"
#include "tilewave/codelets/geometry/geometry.hpp"
#include "tilewave/codelets/geometry/transform.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/volumes/kernels.hpp"
#include "tilewave/codelets/wavefront/reconstruct.hpp"

namespace tilewave::detail {
namespace {

Box same_box(const Box& box) { return box; }

Axis axis_of(const Call& call) { return static_cast<Axis>(call.integer("axis")); }

const Operation add_up_step(step_of("add-up", 1, 2,
                                    [](const Call& call) {
                                      const Axis axis = axis_of(call);
                                      return call.emit(Warp{call.image().info(), same_box,
                                                            std::bind_front(cpu::add_up, axis),
                                                            bind_cuda<cuda::add_up>(axis), axis});
                                    },
                                    {{"axis"}}));

const Operation squares_step(step_of("squared-distance", 1, 12,
                                     [](const Call& call) {
                                       const Axis axis = axis_of(call);
                                       const double spacing = call.number("spacing");
                                       return call.emit(Warp{
                                           call.image().info(), same_box,
                                           std::bind_front(cpu::spread_squares, axis, spacing),
                                           bind_cuda<cuda::spread_squares>(axis, spacing), axis});
                                     },
                                     {{"axis"}, {"spacing"}}));

const Operation places_step(step_of("places", 1, 2, [](const Call& call) {
  const Index width = call.image().size().width;
  return call.emit(Warp{call.image().info().with_format(format_of<Pair>()), same_box,
                        std::bind_front(cpu::write_places, width),
                        bind_cuda<cuda::write_places>(width)});
}));

const Operation first_place_step(
    step_of("first-place", 2, 60,
            [](const Call& call) {
              return call.emit(wavefront<Pair, bool>(FirstPlace(), connectivity_of(call)));
            },
            {connectivity_parameter(Connectivity::eight, "the components")}));

/// The sum of each pixel and of all before it in raster order.
Image running_sum(const Image& counts) {
  const auto along = [](const Image& image, int axis) {
    return Image(add_up_step({image}, {{"axis", axis}}));
  };
  const auto with_earlier = [](const Image& own, const Image& earlier) {
    return own + resize(earlier, own.size(), Sampling::nearest);
  };
  const Point end = Box::of(counts.size()).end;
  const Image in_rows = along(counts, 0);
  const Image rows = crop(in_rows, {{end.x - 1, 0, 0}, end});
  const Image in_slices = along(rows, 1);
  const Image slices = crop(in_slices, {{0, end.y - 1, 0}, {1, end.y, end.z}});
  return with_earlier(in_rows, with_earlier(in_slices - rows, along(slices, 2) - slices));
}

}  // namespace

Image label_volume(const Image& mask, Connectivity connectivity) {
  if (mask.size().width * mask.size().height >= INT32_MAX) {
    throw UsageError("label: a volume's slices must have fewer than 2^31 pixels");
  }
  const Image own = places_step(mask);
  const Image first(first_place_step({own, mask}, {{"connectivity", connectivity}}));
  const Image is_first =
      cast(mask & (channel(own, 0) == channel(first, 0)) & (channel(own, 1) == channel(first, 1)),
           SampleType::int32);
  return reconstruct(running_sum(is_first) * is_first, cast(mask, SampleType::int32) * INT32_MAX,
                     connectivity);
}

Image distance_by_lines(const Image& mask, const Lengths& spacing) {
  Image squares = replace_nan(cast(mask, SampleType::float32) * INFINITY, 0);
  int axis = 0;
  for (const double step : {spacing.x, spacing.y, mask.size().depth > 1 ? spacing.z : 0}) {
    if (step > 0) squares = Image(squares_step({squares}, {{"axis", axis}, {"spacing", step}}));
    ++axis;
  }
  return sqrt(squares);
}

}  // namespace tilewave::detail
