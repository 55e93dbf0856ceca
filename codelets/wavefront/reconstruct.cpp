#include "tilewave/codelets/wavefront/reconstruct.hpp"

#include "tilewave/codelets/components/components.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/wavefront/kernels.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation reconstruct_operation({
    .name = "reconstruct",
    .summary = "Spreads the marker under the mask, by dilation",
    .inputs = {{"marker", {}, 1}, {"mask", {}, 1}},
    .parameters = {connectivity_parameter(Connectivity::eight, "the spreading")},
    .cost = 3,
    .build = [](const Call& call) -> Node {
      call.require_same_format();
      const Connectivity connectivity = connectivity_of(call);
      const PixelFormat format = call.image().format();
      if (format.is_binary()) return select_seeded(call.image(1), call.image(0), connectivity);
      return call.emit(
          Wavefront{.closed = lowest_value(format.type),
                    .solve = std::bind_front(cpu::reconstruct, connectivity),
                    .would_change = std::bind_front(cpu::would_raise, connectivity),
                    .resume = std::bind_front(cpu::resume_reconstruction, connectivity),
                    .cuda_solve = bind_cuda<cuda::reconstruct>(connectivity),
                    .cuda_resume = bind_cuda<cuda::resume_reconstruction>(connectivity)});
    },
});

const Operation h_maxima_operation({
    .name = "h-maxima",
    .summary = "Lowers every peak by a height, which levels the lesser ones",
    .inputs = {grey_input()},
    .parameters = {{.name = "height", .help = "in the image's values", .lowest = 0},
                   connectivity_parameter(Connectivity::eight, "the peaks")},
    .build = [](const Call& call) -> Node {
      return reconstruct(call.image() - call.number("height"), call.image(), connectivity_of(call));
    },
});

}  // namespace

Image reconstruct(const Image& marker, const Image& mask, Connectivity connectivity) {
  return Image(reconstruct_operation({marker, mask}, {{"connectivity", connectivity}}));
}

Image h_maxima(const Image& image, double height, Connectivity connectivity) {
  return Image(h_maxima_operation({image}, {{"height", height}, {"connectivity", connectivity}}));
}

}  // namespace tilewave
