#include "tilewave/codelets/functors/built_in.hpp"
#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/rules.hpp"

#if TILEWAVE_HAS_CUDA
#include "tilewave/codelets/functors/map.cuh"
#endif

namespace tilewave {
namespace detail {

template <class Label>
struct IsBoundary {
  TILEWAVE_HOST_DEVICE bool operator()(Neighbourhood<Label> at) const {
    const Label own = at(0, 0);
    const bool differs = at(-1, 0) != own || at(1, 0) != own || at(0, -1) != own ||
                         at(0, 1) != own || at(0, 0, -slices) != own || at(0, 0, slices) != own;
    return differs && (is_thick || own != Label{});
  }

  Index slices;
  bool is_thick;
};

}  // namespace detail
namespace {

using namespace detail;

const Fields<BoundaryOptions> boundary_fields{
    Param<&BoundaryOptions::thick>{"thick", "whether the background's side counts too"}};

const Operation boundaries_operation({
    .name = "boundaries",
    .summary = "Marks the pixels of a label image that lie beside another label",
    .inputs = {grey_input("labels")},
    .parameters = boundary_fields.parameters(),
    .cost = 0.5,
    .build =
        [](const Call& call) {
          const Index slices = call.image().size().depth > 1 ? 1 : 0;
          const bool is_thick = boundary_fields.options(call.arguments()).thick;
          return visit_sample_type(call.image().format().type, [&]<class T>(T) {
            return call.emit(stencil<bool, T>(IsBoundary<T>{slices, is_thick}, {1, 1, slices},
                                              {BorderRule::nearest}));
          });
        },
});

}  // namespace

Image find_boundaries(const Image& labels, const BoundaryOptions& options) {
  return Image(boundaries_operation({labels}, boundary_fields.arguments(options)));
}

}  // namespace tilewave
