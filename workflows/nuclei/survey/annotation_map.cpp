#include "tilewave/workflows/nuclei/survey/annotation_map.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace tilewave::detail {
namespace {

using Spans = AnnotationMap::Spans;
using SpansAt = std::function<Spans(double y)>;

constexpr Index buckets_across = 64;

PerAxis as_real(Point point) {
  return {static_cast<double>(point.x), static_cast<double>(point.y)};
}

double length_of(const Spans& spans) {
  double length = 0;
  for (const auto& [begin, end] : spans) length += end - begin;
  return length;
}

/// The others may overlap, and be in any order.
Spans without(const Spans& spans, Spans others) {
  if (others.empty()) return spans;
  std::sort(others.begin(), others.end(), [](auto a, auto b) { return a.begin < b.begin; });
  Spans left;
  auto other = others.begin();
  double covered = -INFINITY;
  for (const auto& [begin, end] : spans) {
    for (; other != others.end() && other->begin < end; ++other) {
      if (const double from = std::max(begin, covered); from < other->begin)
        left.push_back({from, other->begin});
      covered = std::max(covered, other->end);
    }
    if (const double from = std::max(begin, covered); from < end) left.push_back({from, end});
  }
  return left;
}

/// Between corners, a strip's middle line has its mean length, unless edges cross in it.
void scan_strip(const SpansAt& spans_at, double top, double bottom, int halvings,
                const AnnotationMap::Visit& visit) {
  const double middle = (top + bottom) / 2;
  const Spans spans = spans_at(middle);
  const double at_ends = length_of(spans_at(std::lerp(top, bottom, 0.001))) +
                         length_of(spans_at(std::lerp(top, bottom, 0.999)));
  if (halvings == 0 || std::abs(at_ends / 2 - length_of(spans)) * (bottom - top) < 1e-3)
    return visit(middle, bottom - top, spans);
  scan_strip(spans_at, top, middle, halvings - 1, visit);
  scan_strip(spans_at, middle, bottom, halvings - 1, visit);
}

std::vector<double> in_order(std::vector<double> rows) {
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

std::vector<std::string> made_unique(std::vector<std::string> names) {
  const std::set<std::string> given(names.begin(), names.end());
  std::map<std::string, Index> counts;
  for (std::string& name : names) {
    Index& count = counts[name];
    if (++count == 1) continue;
    while (given.contains(fmt::format("{} ({})", name, count))) ++count;
    name = fmt::format("{} ({})", name, count);
  }
  return names;
}

}  // namespace

Polygon outline_of(const Box& box) {
  return {{as_real(box.begin), as_real({box.end.x, box.begin.y}), as_real(box.end),
           as_real({box.begin.x, box.end.y})}};
}

AnnotationMap::Shape::Shape(const Annotation& drawn)
    : inside(drawn.polygons), cut_out(drawn.cut_outs) {
  for (const auto* polygons : {&drawn.polygons, &drawn.cut_outs}) {
    for (const Polygon& polygon : *polygons) {
      for (const std::vector<PerAxis>& ring : polygon) {
        for (const PerAxis corner : ring) {
          corner_rows.push_back(corner.y);
          if (polygons == &drawn.cut_outs) continue;
          least = {std::min(least.x, corner.x), std::min(least.y, corner.y)};
          most = {std::max(most.x, corner.x), std::max(most.y, corner.y)};
        }
      }
    }
  }
  corner_rows = in_order(std::move(corner_rows));
  for (std::size_t row = 1; row < corner_rows.size() && !drawn.is_ignored(); ++row) {
    area += (corner_rows[row] - corner_rows[row - 1]) *
            length_of(spans((corner_rows[row] + corner_rows[row - 1]) / 2));
  }
}

Spans AnnotationMap::Shape::spans(double y) const {
  return without(inside.spans(y), cut_out.spans(y));
}

AnnotationMap::AnnotationMap(std::vector<Annotation> annotations, const Box& within)
    : within_(within), buckets_(buckets_across * buckets_across) {
  if (std::all_of(annotations.begin(), annotations.end(), std::mem_fn(&Annotation::is_ignored)))
    annotations.push_back({"rest of the slide", "", {outline_of(within)}});
  for (const Annotation& annotation : annotations) {
    Shape& shape = shapes_.emplace_back(annotation);
    if (annotation.is_ignored()) continue;
    shape.annotation = std::ssize(names_);
    name(annotation);
    polygons_.insert(polygons_.end(), annotation.polygons.begin(), annotation.polygons.end());
  }
  names_ = made_unique(std::move(names_));
  std::stable_sort(shapes_.begin(), shapes_.end(),
                   [](const Shape& a, const Shape& b) { return a.area < b.area; });
  shape_places_.resize(names_.size());
  for (std::int32_t place = 0; const Shape& shape : shapes_) {
    if (shape.annotation) shape_places_[*shape.annotation] = place;
    const Box box = buckets_of(shape.least, shape.most);
    for (Index y = box.begin.y; y < box.end.y; ++y) {
      for (Index x = box.begin.x; x < box.end.x; ++x)
        buckets_[y * buckets_across + x].push_back(place);
    }
    ++place;
  }
}

void AnnotationMap::name(const Annotation& annotation) {
  names_.push_back(annotation.name.empty() ? std::to_string(names_.size() + 1) : annotation.name);
  const std::string own =
      annotation.classification.empty() ? "Unclassified" : annotation.classification;
  class_places_.push_back(std::find(classes_.begin(), classes_.end(), own) - classes_.begin());
  if (class_places_.back() == std::ssize(classes_)) classes_.push_back(own);
}

Box AnnotationMap::buckets_of(PerAxis least, PerAxis most) const {
  const auto along = [](double at, Index begin, Index end) {
    const double share = (at - static_cast<double>(begin)) / static_cast<double>(end - begin);
    return static_cast<Index>(std::clamp(share, 0.0, 0.999) * buckets_across);
  };
  const auto bucket = [&](PerAxis at) {
    return Point{along(at.x, within_.begin.x, within_.end.x),
                 along(at.y, within_.begin.y, within_.end.y)};
  };
  return {bucket(least), bucket(most) + Point{1, 1, 1}};
}

std::optional<Index> AnnotationMap::owner_of(PerAxis point) const {
  const Point bucket = buckets_of(point, point).begin;
  for (const std::int32_t place : buckets_[bucket.y * buckets_across + bucket.x]) {
    const Shape& shape = shapes_[place];
    if (shape.inside.holds(point) && !shape.cut_out.holds(point)) return shape.annotation;
  }
  return std::nullopt;
}

std::vector<const AnnotationMap::Shape*> AnnotationMap::rivals_of(Index place) const {
  const Shape& own = shapes_[place];
  std::set<const Shape*> rivals;
  const Box box = buckets_of(own.least, own.most);
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    for (Index x = box.begin.x; x < box.end.x; ++x) {
      for (const std::int32_t other : buckets_[y * buckets_across + x]) {
        if (other >= place) break;
        const Shape& rival = shapes_[other];
        if (rival.least.x < own.most.x && own.least.x < rival.most.x &&
            rival.least.y < own.most.y && own.least.y < rival.most.y)
          rivals.insert(&rival);
      }
    }
  }
  return {rivals.begin(), rivals.end()};
}

void AnnotationMap::scan(Index annotation, double row_height, const Visit& visit) const {
  const Shape& own = shapes_[shape_places_[annotation]];
  const PerAxis begin = as_real(within_.begin);
  const PerAxis end = as_real(within_.end);
  const double top = std::max(own.least.y, begin.y);
  const double bottom = std::min(own.most.y, end.y);
  if (top >= bottom) return;
  std::vector<const Shape*> waiting = rivals_of(shape_places_[annotation]);
  std::sort(waiting.begin(), waiting.end(), [](auto a, auto b) { return a->least.y > b->least.y; });
  std::vector<double> rows = own.corner_rows;
  for (const Shape* rival : waiting)
    rows.insert(rows.end(), rival->corner_rows.begin(), rival->corner_rows.end());
  for (auto row = static_cast<Index>(top / row_height); row <= saturate<int>(bottom / row_height);)
    rows.push_back(static_cast<double>(row++) * row_height);
  for (double& row : rows) row = std::clamp(row, top, bottom);
  rows = in_order(std::move(rows));

  std::vector<const Shape*> rivals;
  const SpansAt spans_at = [&](double y) {
    Spans taken{{-INFINITY, begin.x}, {end.x, INFINITY}};
    for (const Shape* rival : rivals) {
      const Spans spans = rival->spans(y);
      taken.insert(taken.end(), spans.begin(), spans.end());
    }
    return without(own.spans(y), std::move(taken));
  };
  for (std::size_t row = 1; row < rows.size(); ++row) {
    for (; !waiting.empty() && waiting.back()->least.y < rows[row]; waiting.pop_back())
      rivals.push_back(waiting.back());
    std::erase_if(rivals, [&](const Shape* rival) { return rival->most.y <= rows[row - 1]; });
    scan_strip(spans_at, rows[row - 1], rows[row], 8, visit);
  }
}

}  // namespace tilewave::detail
