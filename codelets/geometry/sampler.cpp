#include "tilewave/codelets/geometry/sampler.hpp"

namespace tilewave::detail {

Box Sampler::footprint(const Box& box) const {
  const Point last = box.end - Point{1, 1, 1};
  const Point lengths = Box::of(input).end;
  Box needed{lengths, {}};
  int axis = 0;
  for (const auto along : {&Point::x, &Point::y, &Point::z}) {
    const auto& row = source.rows.at(axis);
    const auto extreme = [&](double sign) {
      const auto end = [&](int column, Index lower, Index upper) {
        return static_cast<double>(sign * row.at(column) > 0 ? upper : lower);
      };
      return static_cast<Index>(
          std::floor(source.along(axis, end(0, box.begin.x, last.x), end(1, box.begin.y, last.y),
                                  end(2, box.begin.z, last.z))));
    };
    const Index reach = sampling == Sampling::cubic ? 1 : 0;
    const Index first = extreme(-1) - reach;
    const Index past = extreme(1) + reach + 2;
    const Index length = lengths.*along;
    const auto include = [&](Index place) {
      const Index within = place_within(place, length, border.rule);
      needed.begin.*along = std::min(needed.begin.*along, within);
      needed.end.*along = std::max(needed.end.*along, within + 1);
    };
    include(past - 1);
    // Two lengths hold every pixel that a mirror shows.
    for (Index place = first; place < std::min(past, first + 2 * length); ++place) include(place);
    ++axis;
  }
  if (keeps_slices() && box.end.z <= input.depth) {
    needed.begin.z = box.begin.z;
    needed.end.z = box.end.z;
  }
  return needed;
}

bool Sampler::keeps_axes() const {
  const auto& [x, y, z] = source.rows;
  return x[1] == 0 && x[2] == 0 && y[0] == 0 && y[2] == 0 && z[0] == 0 && z[1] == 0;
}

}  // namespace tilewave::detail
