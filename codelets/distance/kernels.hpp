#pragma once

#include <cmath>

#include "tilewave/graph/patterns/kernel.hpp"

/// Work on whole lines of one channel, which is the same on every device.
namespace tilewave::detail {

template <class T>
struct Line {
  TILEWAVE_HOST_DEVICE T& operator[](Index place) const { return first[place * step]; }

  T* first;
  Index step;
};

/// The lines of a call's views along an axis. An item is the first pixel of one.
struct LineBundle {
  Size items() const {
    const Size size = output.box.size();
    return {axis == Axis::x ? 1 : size.width, axis == Axis::y ? 1 : size.height,
            axis == Axis::z ? 1 : size.depth};
  }
  constexpr Index length() const {
    return axis == Axis::x ? output.width() : (axis == Axis::y ? output.height() : output.depth());
  }
  template <class T, class Byte>
  TILEWAVE_HOST_DEVICE auto line(const BasicView<Byte>& view, Point item) const {
    auto* first = view.template row<T>(item.y, item.z) + item.x;
    const Index stride = axis == Axis::y ? view.row_stride : view.plane_stride;
    return Line<std::remove_pointer_t<decltype(first)>>{
        first, axis == Axis::x ? 1 : stride / Index{sizeof(T)}};
  }

  Axis axis;
  ConstView input;
  View output;
};

/// Each float becomes the least sum of another and its squared distance: the lower envelope of
/// parabolas (Felzenszwalb and Huttenlocher, 2012). `apexes` has room for a place per pixel.
template <class Input, class Output, class Apexes>
TILEWAVE_HOST_DEVICE void lower_envelope(Input input, Output output, Index first, Index end,
                                         double spacing, Apexes apexes) {
  const auto height = [&](Index apex, Index place) {
    const double away = spacing * static_cast<double>(place - apex);
    return input[apex] + away * away;
  };
  Index count = 0;
  for (Index place = first; place < end; ++place) {
    if (input[place] == INFINITY) continue;
    for (; count > 1; --count) {
      const Index last = apexes[count - 1];
      const Index earlier = apexes[count - 2];
      if ((height(place, first) - height(last, first)) * static_cast<double>(last - earlier) >
          (height(last, first) - height(earlier, first)) * static_cast<double>(place - last))
        break;
    }
    apexes[count++] = static_cast<std::int32_t>(place);
  }
  Index lowest = 0;
  for (Index place = first; place < end; ++place) {
    while (lowest + 1 < count && height(apexes[lowest + 1], place) <= height(apexes[lowest], place))
      ++lowest;
    output[place] = count == 0 ? INFINITY : static_cast<float>(height(apexes[lowest], place));
  }
}

/// The same for a whole line. Nothing reaches past a zero, so the stretches between them are apart.
template <class Input, class Output, class Apexes>
TILEWAVE_HOST_DEVICE void spread_along(Input input, Output output, Index length, double spacing,
                                       Apexes apexes) {
  for (Index place = 0; place < length;) {
    for (; place < length && input[place] == 0; ++place) output[place] = 0;
    if (place == length) break;
    const Index first = place > 0 ? place - 1 : 0;
    while (place < length && input[place] != 0) ++place;
    lower_envelope(input, output, first, place < length ? place + 1 : length, spacing, apexes);
  }
}

namespace cpu {
void spread_squares(Axis axis, double spacing, const KernelCall& call);
}  // namespace cpu

namespace cuda {
void spread_squares(Axis axis, double spacing, const CudaCall& call);
}  // namespace cuda

}  // namespace tilewave::detail
