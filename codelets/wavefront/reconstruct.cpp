#include "tilewave/codelets/wavefront/reconstruct.hpp"

#include "tilewave/codelets/components/components.hpp"
#include "tilewave/codelets/functors/built_in.hpp"
#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/point/through_bytes.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/wavefront/functors.hpp"
#include "tilewave/codelets/wavefront/kernels.hpp"

namespace tilewave {
namespace {

using namespace detail;

Parameter spreading_parameter() {
  return connectivity_parameter(Connectivity::eight, "the spreading");
}

const Operation volume_step(step_of("reconstruct-volume", 2, 60,
                                    [](const Call& call) {
                                      const SampleType type = call.image().format().type;
                                      Wavefront pattern = visit_sample_type(type, [&]<class T>(T) {
                                        return wavefront<T, T>(Raise<T>(), connectivity_of(call));
                                      });
                                      pattern.closed = lowest_value(type);
                                      return call.emit(pattern);
                                    },
                                    {spreading_parameter()}));

Node spread_under(const Call& call, bool allows_ghost) {
  const Connectivity connectivity = connectivity_of(call);
  const Image mask = call.image(1);
  if (mask.size().depth > 1) {
    return volume_step({minimum(replace_nan(call.image(0), -INFINITY), mask), mask},
                       call.arguments());
  }
  return call.emit(Wavefront{.closed = lowest_value(mask.format().type),
                             .allows_ghost = allows_ghost,
                             .solve = std::bind_front(cpu::reconstruct, connectivity),
                             .would_change = std::bind_front(cpu::would_raise, connectivity),
                             .resume = std::bind_front(cpu::resume_reconstruction, connectivity),
                             .cuda_solve = bind_cuda<cuda::reconstruct>(connectivity),
                             .cuda_resume = bind_cuda<cuda::resume_reconstruction>(connectivity)});
}

const Operation reconstruct_operation({
    .name = "reconstruct",
    .summary = "Spreads the marker under the mask, by dilation",
    .inputs = {{"marker", {}, 1}, {"mask", {}, 1}},
    .parameters = {spreading_parameter()},
    .cost = per_byte(4),
    .build = [](const Call& call) -> Node {
      call.require_same_format();
      const Image marker = call.image(0);
      const Image mask = call.image(1);
      if (!mask.format().is_binary()) return spread_under(call, true);
      if (mask.size().depth == 1) return select_seeded(mask, marker, connectivity_of(call));
      return through_bytes(call, 2);
    },
});

/// No ghost zone would reach a marker that lies only on the image's border.
const Operation from_border_step(step_of("reconstruct-from-border", 2, per_byte(4),
                                         [](const Call& call) { return spread_under(call, false); },
                                         {spreading_parameter()}));

const Operation basins_operation({
    .name = "fill-basins",
    .summary = "Fills the holes of a grey image, each until it overflows",
    .inputs = {grey_input()},
    .parameters = {connectivity_parameter(Connectivity::four, "the pixels")},
    .build = [](const Call& call) -> Node {
      const Image hills = invert(call.image());
      const Image border = dilate(minimum(replace_nan(hills, 0), -INFINITY),
                                  hills.size().depth > 1 ? cube(1) : square(1),
                                  Border{BorderRule::constant, INFINITY});
      return invert(Image(from_border_step({border, hills}, call.arguments())));
    },
});

const Operation by_erosion_operation({
    .name = "reconstruct-by-erosion",
    .summary = "Sinks the marker onto the mask",
    .inputs = {{"marker", {}, 1}, {"mask", {}, 1}},
    .parameters = {spreading_parameter()},
    .build = [](const Call& call) -> Node {
      call.require_same_format();
      return invert(
          reconstruct(invert(call.image(0)), invert(call.image(1)), connectivity_of(call)));
    },
});

}  // namespace

Image reconstruct(const Image& marker, const Image& mask, Connectivity connectivity) {
  return Image(reconstruct_operation({marker, mask}, {{"connectivity", connectivity}}));
}

Image reconstruct_by_erosion(const Image& marker, const Image& mask, Connectivity connectivity) {
  return Image(by_erosion_operation({marker, mask}, {{"connectivity", connectivity}}));
}

Image fill_basins(const Image& image, Connectivity connectivity) {
  return Image(basins_operation({image}, {{"connectivity", connectivity}}));
}

}  // namespace tilewave
