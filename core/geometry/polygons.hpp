#pragma once

#include <vector>

#include "tilewave/core/pixels/image_info.hpp"

namespace tilewave {

/// An outline, then those of its holes. The last corner of each is joined to its first.
using Polygon = std::vector<std::vector<PerAxis>>;

/// The union of some polygons, indexed by rows. It holds its top and left edges.
class PolygonSet {
 public:
  struct Span {
    double begin;
    double end;
  };

  explicit PolygonSet(const std::vector<Polygon>& polygons);

  /// What it holds of a horizontal line, in order and disjoint.
  std::vector<Span> spans(double y) const;
  bool holds(PerAxis point) const;

 private:
  struct Edge {
    PerAxis top;
    PerAxis bottom;
    std::size_t polygon;
  };
  static constexpr std::size_t band_count = 1024;

  std::size_t band_of(double y) const;

  double top_ = INFINITY;
  double bottom_ = -INFINITY;
  std::vector<Edge> edges_;
  std::vector<std::vector<std::uint32_t>> bands_{band_count};
};

}  // namespace tilewave
