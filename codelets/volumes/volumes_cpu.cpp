#include "tilewave/codelets/volumes/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

template <class Body>
void for_each_item(Size items, const Body& body) {
  for (Index z = 0; z < items.depth; ++z) {
    for (Index y = 0; y < items.height; ++y) {
      for (Index x = 0; x < items.width; ++x) body({x, y, z});
    }
  }
}

}  // namespace

void add_up(Axis axis, const KernelCall& call) {
  const LineBundle bundle{axis, call.inputs[0], call.output};
  for_each_item(bundle.items(), AddUpLine{bundle});
}

void spread_squares(Axis axis, double spacing, const KernelCall& call) {
  const LineBundle bundle{axis, call.inputs[0], call.output};
  const Line<std::int32_t> apexes{call.scratch.array<std::int32_t>(bundle.length()).data(), 1};
  for_each_item(bundle.items(), [&](Point item) { lower_envelope(bundle, item, spacing, apexes); });
}

void write_places(Index width, const KernelCall& call) {
  for_each_item(call.output.box.size(), WritePlace{width, call.inputs[0], call.output});
}

}  // namespace tilewave::detail::cpu
