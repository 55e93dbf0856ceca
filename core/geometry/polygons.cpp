#include "tilewave/core/geometry/polygons.hpp"

namespace tilewave {

PolygonSet::PolygonSet(const std::vector<Polygon>& polygons) {
  for (std::size_t polygon = 0; polygon < polygons.size(); ++polygon) {
    for (const std::vector<PerAxis>& ring : polygons[polygon]) {
      for (std::size_t corner = 0; corner < ring.size(); ++corner) {
        const PerAxis from = ring[corner];
        const PerAxis to = ring[(corner + 1) % ring.size()];
        if (!(std::abs(from.x) < 1e12 && std::abs(from.y) < 1e12)) {
          throw UsageError("a polygon's corner is not a number of pixels");
        }
        top_ = std::min(top_, from.y);
        bottom_ = std::max(bottom_, from.y);
        if (from.y != to.y)
          edges_.push_back(from.y < to.y ? Edge{from, to, polygon} : Edge{to, from, polygon});
      }
    }
  }
  // A file may have thousands of small polygons, each in a set of its own.
  bands_ = decltype(bands_)(std::min(band_count, edges_.size() / 4 + 1));
  for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
    const std::size_t last = band_of(edges_[edge].bottom.y);
    for (std::size_t band = band_of(edges_[edge].top.y); band <= last; ++band)
      bands_[band].push_back(edge);
  }
}

std::size_t PolygonSet::band_of(double y) const {
  return static_cast<std::size_t>((y - top_) / (bottom_ - top_) *
                                  static_cast<double>(bands_.size() - 1));
}

std::vector<PolygonSet::Span> PolygonSet::spans(double y) const {
  if (y < top_ || y >= bottom_) return {};
  std::vector<std::pair<std::size_t, double>> crossings;
  for (const std::uint32_t edge : bands_[band_of(y)]) {
    const auto& [top, bottom, polygon] = edges_[edge];
    if (y < top.y || y >= bottom.y) continue;
    crossings.emplace_back(polygon, top.x + (bottom.x - top.x) * (y - top.y) / (bottom.y - top.y));
  }
  std::sort(crossings.begin(), crossings.end());
  std::vector<std::pair<double, double>> inside;
  for (std::size_t at = 0; at < crossings.size(); at += 2)
    inside.emplace_back(crossings[at].second, crossings[at + 1].second);
  std::sort(inside.begin(), inside.end());

  std::vector<Span> merged;
  for (const auto& [begin, end] : inside) {
    if (merged.empty() || begin > merged.back().end) merged.push_back({begin, end});
    merged.back().end = std::max(merged.back().end, end);
  }
  return merged;
}

bool PolygonSet::holds(PerAxis point) const {
  const std::vector<Span> inside = spans(point.y);
  return std::any_of(inside.begin(), inside.end(),
                     [&](Span span) { return point.x >= span.begin && point.x < span.end; });
}

}  // namespace tilewave
