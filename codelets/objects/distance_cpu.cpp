// A run's ends give each pixel its distance along the row. The exact distance is then the least
// of dy^2 + (that distance, dy rows away)^2 over the pixel's column.

#include "tilewave/codelets/objects/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

/// Trying the nearby rows costs as much as the distance is long, so beyond this an envelope is
/// used.
constexpr Index thin = 48;

/// Squared, and 0 on the background. Returns the largest.
Index fill_row_distances(Size image, Object object, const Patch& patch, std::span<Index> squared) {
  Index largest = 0;
  for (const Run& run : object) {
    Index* row = &squared[patch.start_of(run)];
    for (Index x = 0; x < run.length(); ++x) {
      row[x] = squared_distance_along(run, run.begin + x, image.width);
      largest = std::max(largest, row[x]);
    }
  }
  return largest;
}

/// The patch's rows that lie in the image.
struct Rows {
  Index first;
  Index last;
};

Index search_column(const Index* pixel, Index stride, Index above, Index below) {
  Index best = *pixel;
  for (Index dy = 1; dy * dy < best; ++dy) {
    const Index nearer =
        std::min(pixel[-std::min(dy, above) * stride], pixel[std::min(dy, below) * stride]);
    best = std::min(best, nearer + dy * dy);
  }
  return best;
}

/// The lower envelope of parabolas (Meijster, Roerdink and Hesselink, 2000), in place.
class Envelope {
 public:
  Envelope(Index rows, Scratch& scratch) : parabolas_(scratch.array<Parabola>(rows)) {}

  void transform(Index* column, Index stride, Rows rows) {
    Index count = 0;
    for (Index y = rows.first; y <= rows.last; ++y) {
      Parabola next{y, column[y * stride], rows.first};
      if (next.height == no_background) continue;
      while (count > 0 && top(count).at(top(count).from) > next.at(top(count).from)) --count;
      if (count > 0) {
        const Parabola& last = top(count);
        next.from = 1 + (y * y - last.y * last.y + next.height - last.height) / (2 * (y - last.y));
      }
      if (next.from <= rows.last) parabolas_[count++] = next;
    }
    for (Index y = rows.last; count > 0; --y) {
      column[y * stride] = top(count).at(y);
      if (y == top(count).from) --count;
    }
  }

 private:
  struct Parabola {
    Index y;
    Index height;
    Index from;  ///< The first row in which it is the lowest.
    Index at(Index row) const { return (row - y) * (row - y) + height; }
  };
  const Parabola& top(Index count) const { return parabolas_[count - 1]; }

  std::span<Parabola> parabolas_;
};

}  // namespace

std::span<const Index> squared_distances(Size image, Object object, const Patch& patch,
                                         Scratch& scratch) {
  const auto result = scratch.array<Index>(area_of(object));
  const Scratch::Scope scope(scratch);
  const auto squared = scratch.filled<Index>(patch.size(), 0);
  const Index largest = fill_row_distances(image, object, patch, squared);
  const Index top = patch.box().begin.y;
  const Rows rows{std::max<Index>(0, -top), std::min(patch.box().end.y, image.height) - 1 - top};

  auto next = result.begin();
  if (largest <= thin * thin) {
    for (const Run& run : object) {
      const Index* pixel = &squared[patch.start_of(run)];
      for (Index x = 0; x < run.length(); ++x) {
        *next++ = search_column(pixel + x, patch.stride(), run.y - top - rows.first,
                                rows.last - (run.y - top));
      }
    }
    return result;
  }
  Envelope envelope(patch.box().height(), scratch);
  for (Index x = 1; x + 1 < patch.stride(); ++x)
    envelope.transform(&squared[x], patch.stride(), rows);
  patch.for_each_pixel(object, [&](Index at) { *next++ = squared[at]; });
  return result;
}

void paint_distance(Size image, Object object, Index /*id*/, const View& distances,
                    Scratch& scratch) {
  const Index* squared = squared_distances(image, object, Patch(object), scratch).data();
  for (const Run& run : object) {
    if (const Box part = intersection(run.box(), distances.box); !part.empty()) {
      const Index* first = squared + (part.begin.x - run.begin);
      std::transform(first, first + part.width(), distances.part(part).row<float>(0), distance_of);
    }
    squared += run.length();
  }
}

}  // namespace tilewave::detail::cpu
