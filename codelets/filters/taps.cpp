#include "tilewave/codelets/filters/taps.hpp"

#include "tilewave/core/cuda/available.hpp"

namespace tilewave::detail {

Taps taps_of(const Array& kernel) {
  const Size size = kernel.size();
  const Point centre{size.width / 2, size.height / 2, size.depth / 2};
  Taps taps;
  for (Index place = 0; place < size.pixels(); ++place) {
    const Point at{place % size.width, place / size.width % size.height,
                   place / (size.width * size.height)};
    if (kernel.at(at) != 0) taps.push_back({at - centre, static_cast<float>(kernel.at(at))});
  }
  return taps;
}

Taps mirrored(Taps taps) {
  for (Tap& tap : taps) tap.offset = Point{} - tap.offset;
  std::reverse(taps.begin(), taps.end());
  return taps;
}

Stencil fold_taps(Fold fold, const Taps& taps, PixelFormat format, const Border& border) {
  Point halo;
  for (const Tap& tap : taps)
    halo = max_per_axis(halo, max_per_axis(tap.offset, Point{} - tap.offset));
  return {format, halo, border, std::bind_front(cpu::fold_taps, fold, taps),
          bind_cuda<cuda::fold_taps>(fold, taps)};
}

std::vector<PlacedTap> place_taps(const Taps& taps, const ConstView& view) {
  const Index sample = view.format.sample_bits() / 8;
  std::vector<PlacedTap> placed;
  placed.reserve(taps.size());
  for (const auto& [offset, weight] : taps) {
    const Index bytes = offset.z * view.plane_stride + offset.y * view.row_stride;
    placed.push_back({bytes / sample + offset.x * view.format.channels, weight});
  }
  return placed;
}

}  // namespace tilewave::detail
