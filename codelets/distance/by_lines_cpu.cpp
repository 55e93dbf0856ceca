#include "tilewave/codelets/distance/kernels.hpp"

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

void spread_squares(Axis axis, double spacing, const KernelCall& call) {
  const LineBundle bundle{axis, call.inputs[0], call.output};
  const Index length = bundle.length();
  std::int32_t* apexes = call.scratch.array<std::int32_t>(length).data();
  if (axis == Axis::x) {
    return for_each_item(bundle.items(), [&](Point item) {
      spread_along(bundle.line<float>(bundle.input, item).first,
                   bundle.line<float>(bundle.output, item).first, length, spacing, apexes);
    });
  }
  // Lines that share cache lines are copied out together. An odd pitch spreads them over the cache.
  constexpr Index together = 16;
  const Index pitch = round_up(length, 2 * together) + together;
  float* before = call.scratch.array<float>(together * pitch).data();
  float* after = call.scratch.array<float>(together * pitch).data();
  Size groups = bundle.items();
  groups.width = divide_up(groups.width, together);
  for_each_item(groups, [&](Point item) {
    item.x *= together;
    const Index count = std::min(together, bundle.items().width - item.x);
    const auto input = bundle.line<float>(bundle.input, item);
    const auto output = bundle.line<float>(bundle.output, item);
    for (Index place = 0; place < length; ++place) {
      for (Index line = 0; line < count; ++line)
        before[line * pitch + place] = (&input[place])[line];
    }
    for (Index line = 0; line < count; ++line)
      spread_along(before + line * pitch, after + line * pitch, length, spacing, apexes);
    for (Index place = 0; place < length; ++place) {
      for (Index line = 0; line < count; ++line)
        (&output[place])[line] = after[line * pitch + place];
    }
  });
}

}  // namespace tilewave::detail::cpu
