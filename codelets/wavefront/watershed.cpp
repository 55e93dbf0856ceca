// A label that spread with the level could not be taken back when a better way turns up in another
// tile. So the levels settle first, and labels then follow the ways that they leave.

#include "tilewave/codelets/wavefront/watershed.hpp"

#include "tilewave/codelets/functors/built_in.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/wavefront/functors.hpp"
#include "tilewave/codelets/wavefront/kernels.hpp"

namespace tilewave {
namespace {

using namespace detail;
using std::int32_t;

Parameter flood_parameter() { return connectivity_parameter(Connectivity::four, "the flood"); }

const Operation level_step(step_of("level", 1, 0.3, [](const Call& call) {
  return call.emit(pointwise<int32_t, float>(LevelOfFloat()));
}));

const Operation start_step(step_of("start-flood", 3, 1, [](const Call& call) {
  return call.emit(pointwise<Pair, int32_t, int32_t, bool>(StartFlood()));
}));

const Operation flood_step(step_of("flood", 2, 150,
                                   [](const Call& call) {
                                     return call.emit(
                                         wavefront<Pair, int32_t>(Flood(), connectivity_of(call)));
                                   },
                                   {flood_parameter()}));

const Operation direction_step(step_of("flooded-from", 2, 10,
                                       [](const Call& call) {
                                         const Index slices = call.image().size().depth > 1 ? 1 : 0;
                                         return call.emit(stencil<std::uint8_t, Pair, int32_t>(
                                             FloodedFrom{connectivity_of(call), slices},
                                             {1, 1, slices}, {BorderRule::constant, Flood::dry}));
                                       },
                                       {flood_parameter()}));

Node inherit(const Call& call) {
  Wavefront pattern = wavefront<int32_t, std::uint8_t>(Inherit(), connectivity_of(call));
  pattern.solve = cpu::inherit_labels;
  return call.emit(pattern);
}

const Operation inherit_step(step_of("inherit-labels", 2, 10, inherit, {flood_parameter()}));

Image flood(const Call& call, const Image& mask) {
  const Image relief = call.image(0);
  if (call.image(1).size() != relief.size() || mask.size() != relief.size())
    call.refuse("its inputs must be of one size");
  const Image levels = relief.format().type == SampleType::float32
                           ? level_step(relief)
                           : cast(relief, SampleType::int32);
  const Image markers = cast(call.image(1), SampleType::int32) * cast(mask, SampleType::int32);
  const Node states = flood_step({start_step(levels, markers, mask), levels}, call.arguments());
  return Image(inherit_step({markers, direction_step({states, markers}, call.arguments())},
                            call.arguments()));
}

const Operation everywhere_operation({
    .name = "seeded-watershed",
    .summary = "Floods a relief from labelled markers",
    .inputs = {grey_input("relief"), grey_input("markers")},
    .parameters = {flood_parameter()},
    .build = [](const Call& call) { return flood(call, call.image(1) != INFINITY); },
});

const Operation within_operation({
    .name = "seeded-watershed-within",
    .summary = "Floods a relief from labelled markers, within a mask",
    .inputs = {grey_input("relief"), grey_input("markers"), mask_input()},
    .parameters = {flood_parameter()},
    .build = [](const Call& call) { return flood(call, call.image(2)); },
});

}  // namespace

Image watershed(const Image& relief, const Image& markers, Connectivity connectivity) {
  return Image(everywhere_operation({relief, markers}, {{"connectivity", connectivity}}));
}

Image watershed(const Image& relief, const Image& markers, const Image& mask,
                Connectivity connectivity) {
  return Image(within_operation({relief, markers, mask}, {{"connectivity", connectivity}}));
}

}  // namespace tilewave
