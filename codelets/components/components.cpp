#include "tilewave/codelets/components/components.hpp"

#include "tilewave/codelets/components/area_range.hpp"
#include "tilewave/codelets/objects/objects.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/wavefront/reconstruct.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation fill_holes_operation({
    .name = "fill-holes",
    .summary = "Sets the background that is not connected to the border",
    .inputs = {mask_input()},
    .parameters = {connectivity_parameter(Connectivity::four, "the background")},
    .cost = 0.4,
    .build = [](const Call& call) -> Node {
      if (call.image().size().depth > 1)
        return fill_basins(cast(call.image(), SampleType::uint8), connectivity_of(call)) != 0;
      const Box interior = Box::of(call.image().size()).grown({-1, -1});
      return call.emit(ComponentFilter{.connectivity = connectivity_of(call),
                                       .of_set_pixels = false,
                                       .keep = ComponentTest{.not_within = interior}});
    },
});

const Operation select_operation({
    .name = "select-seeded",
    .summary = "Keeps the components of the mask that hold a seed",
    .inputs = {mask_input(), mask_input("seeds")},
    .parameters = {connectivity_parameter(Connectivity::eight, "the components")},
    .cost = 0.4,
    .build = [](const Call& call) -> Node {
      if (call.image().size().depth > 1)
        return reconstruct(call.image(1), call.image(0), connectivity_of(call));
      return call.emit(ComponentFilter{.connectivity = connectivity_of(call),
                                       .keep = ComponentTest{.needs_seed = true}});
    },
});

const Operation area_filter_operation({
    .name = "area-filter",
    .summary = "Keeps the components whose area is in a range",
    .inputs = {mask_input()},
    .parameters = area_fields.parameters() +
                  connectivity_parameter(Connectivity::eight, "the components"),
    .cost = 0.3,
    .build = [](const Call& call) -> Node {
      if (call.image().size().depth > 1)
        return label(filter_by_area(find_objects(call.image(), {connectivity_of(call)}),
                                    area_fields.options(call.arguments()))) > 0;
      return call.emit(
          ComponentFilter{.connectivity = connectivity_of(call), .keep = area_test(call)});
    },
});

}  // namespace

Image fill_holes(const Image& mask, Connectivity background) {
  return Image(fill_holes_operation({mask}, {{"connectivity", background}}));
}

Image select_seeded(const Image& mask, const Image& seeds, Connectivity connectivity) {
  return Image(select_operation({mask, seeds}, {{"connectivity", connectivity}}));
}

Image filter_by_area(const Image& mask, const AreaRange& range, Connectivity connectivity) {
  Arguments arguments = area_fields.arguments(range);
  arguments.emplace("connectivity", connectivity);
  return Image(area_filter_operation({mask}, arguments));
}

}  // namespace tilewave
