#pragma once

#include <functional>

#include "tilewave/io/text/annotations.hpp"

namespace tilewave::detail {

/// Which annotation each place of a slide belongs to: the smallest that holds it, or of equal ones
/// the first. What an ignored one holds belongs to none.
class AnnotationMap {
 public:
  static constexpr Index most_annotations = 100'000;

  /// Only what lies in the box counts. If all are ignored, one more stands for the rest of it.
  AnnotationMap(std::vector<Annotation> annotations, const Box& within);

  /// Of those that are not ignored. Each has a name of its own: one without gets its number, and
  /// one that repeats another gets " (2)" and so on.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string>& classes() const { return classes_; }
  Index class_of(Index annotation) const { return class_places_[annotation]; }
  const std::vector<Polygon>& polygons() const { return polygons_; }

  std::optional<Index> owner_of(PerAxis point) const;

  /// Calls `visit(y, height, spans)` for strips that together are just what belongs to it. None
  /// crosses a multiple of `row_height`.
  using Spans = std::vector<PolygonSet::Span>;
  using Visit = std::function<void(double, double, const Spans&)>;
  void scan(Index annotation, double row_height, const Visit& visit) const;

 private:
  struct Shape {
    explicit Shape(const Annotation& drawn);
    Spans spans(double y) const;

    PolygonSet inside;
    PolygonSet cut_out;
    PerAxis least{INFINITY, INFINITY};
    PerAxis most{-INFINITY, -INFINITY};
    std::vector<double> corner_rows;
    double area = 0;  ///< 0 for an ignored one, which so comes first.
    std::optional<Index> annotation;
  };

  void name(const Annotation& annotation);
  Box buckets_of(PerAxis least, PerAxis most) const;
  std::vector<const Shape*> rivals_of(Index place) const;

  Box within_;
  std::vector<std::string> names_;
  std::vector<std::string> classes_;
  std::vector<Index> class_places_;
  std::vector<Polygon> polygons_;
  std::vector<Shape> shapes_;  ///< Each before those that it wins against.
  std::vector<Index> shape_places_;
  std::vector<std::vector<std::int32_t>> buckets_;
};

Polygon outline_of(const Box& box);

}  // namespace tilewave::detail
