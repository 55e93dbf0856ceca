#include "tilewave/codelets/features/kernels.hpp"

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
  enum Zone : std::uint8_t { beyond, ring, inside };
  const Box window = intersection(box_of(object).grown(margin()), image);
  const Index stride = stride_of(window);
  if (stride * window.height() > INT32_MAX) throw Error("an object is too large for full features");
  const auto zones = scratch.filled<Zone>(stride * window.height(), beyond);
  const auto fill = [&](const Box& row, Zone zone) {
    const Box part = intersection(row, window).moved(Point{} - window.begin);
    if (!part.empty())
      std::fill_n(&zones[part.begin.y * stride + part.begin.x], part.width(), zone);
  };
  for (const Run& run : object) {
    for (Index away = 1 - std::ssize(half_widths_); away < std::ssize(half_widths_); ++away)
      fill(run.box().moved({0, away}).grown({half_widths_[std::abs(away)], 0}), ring);
  }
  for (const Run& run : object) fill(run.box(), inside);

  const auto places_of = [&](Zone zone) {
    const auto places = scratch.array<std::int32_t>(std::ssize(zones) + 1);
    std::size_t count = 0;
    for (std::int32_t place = 0; place < std::ssize(zones); ++place) {
      places[count] = place;
      count += zones[place] == zone ? 1 : 0;
    }
    return places.first(count);
  };
  return {window, places_of(inside), places_of(ring)};
}

}  // namespace tilewave::detail
