#include "tilewave/codelets/distance/by_lines.hpp"

#include "tilewave/codelets/distance/kernels.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave::detail {
namespace {

Box same_box(const Box& box) { return box; }

Axis axis_of(const Call& call) { return static_cast<Axis>(call.integer("axis")); }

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

}  // namespace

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
