#include "tilewave/codelets/features/kernels.hpp"

#include <numeric>

namespace tilewave::detail {

RingShape::RingShape(double width, PerAxis pixel) {
  // So that rounding does not decide on pixels at just that distance.
  const double radius = width * (1 + 1e-9);
  for (double y = 0; y <= radius; y = static_cast<double>(half_widths_.size()) * pixel.y) {
    half_widths_.push_back(static_cast<Index>(std::sqrt(radius * radius - y * y) / pixel.x));
  }
}

Point RingShape::margin() const {
  return {half_widths_[0] + Edges::reach, std::ssize(half_widths_) - 1 + Edges::reach};
}

Surroundings RingShape::around(Object object, const Box& image, Scratch& scratch) const {
  const Box window = intersection(box_of(object).grown(margin()), image);
  const Index stride = stride_of(window);
  if (stride * window.height() > INT32_MAX) throw Error("an object is too large for full features");
  const Index reach = std::ssize(half_widths_) - 1;
  const Box near = box_of(object).grown({half_widths_[0], reach});
  // Along a row, their sum counts the runs within reach, and the sign tells the object's own.
  const Index length = near.width() + 1;
  const auto steps = scratch.filled<std::int32_t>(length * near.height(), 0);
  constexpr std::int32_t own = 1 << 30;
  for (const Run& run : object) {
    std::int32_t* first = &steps[(run.y - near.begin.y) * length + run.begin - near.begin.x];
    first[0] -= own;
    first[run.length()] += own;
    for (Index away = -reach; away <= reach; ++away) {
      const Index half = half_widths_[std::abs(away)];
      ++first[away * length - half];
      --first[away * length + run.length() + half];
    }
  }

  const auto inside = scratch.array<std::int32_t>(area_of(object) + 1);
  const auto ring = scratch.array<std::int32_t>(std::ssize(steps) + 1);
  std::size_t in_object = 0;
  std::size_t in_ring = 0;
  const Box seen = intersection(near, window);
  for (Index y = seen.begin.y; y < seen.end.y; ++y) {
    const std::int32_t* row = &steps[(y - near.begin.y) * length];
    const std::int32_t* step = row + (seen.begin.x - near.begin.x);
    std::int32_t cover = std::accumulate(row, step, 0);
    const auto first =
        static_cast<std::int32_t>((y - window.begin.y) * stride + seen.begin.x - window.begin.x);
    for (std::int32_t place = first; place < first + seen.width(); ++place) {
      cover += *step++;
      inside[in_object] = ring[in_ring] = place;
      in_object += cover < 0 ? 1 : 0;
      in_ring += cover > 0 ? 1 : 0;
    }
  }
  return {window, inside.first(in_object), ring.first(in_ring)};
}

}  // namespace tilewave::detail
