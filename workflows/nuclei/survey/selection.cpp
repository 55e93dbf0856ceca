#include "tilewave/workflows/nuclei/survey/selection.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/workflows/cores/per_core.hpp"
#include "tilewave/workflows/nuclei/files.hpp"

namespace tilewave::detail {
namespace {

using Spans = std::vector<PolygonSet::Span>;

Spans common_to(const Spans& first, const Spans& second) {
  Spans common;
  for (const auto& a : first) {
    for (const auto& b : second) {
      if (a.begin < b.end && b.begin < a.end)
        common.push_back({std::max(a.begin, b.begin), std::min(a.end, b.end)});
    }
  }
  return common;
}

/// `from` and `to` count in cells.
double length_covered(const Raster& cells, Index y, double from, double to) {
  const std::uint8_t* row = cells.view().row<std::uint8_t>(y);
  const Index end = std::min(static_cast<Index>(std::ceil(to)), cells.size().width);
  double length = 0;
  for (auto x = static_cast<Index>(from); x < end; ++x) {
    const auto left = static_cast<double>(x);
    length += (std::min(to, left + 1) - std::max(from, left)) * row[x] / 255;
  }
  return length;
}

std::shared_ptr<const AnnotationMap> map_annotations(const std::filesystem::path& file,
                                                     const SourceInfo& slide, const Box& box) {
  std::vector<Annotation> all = read_annotations(file);
  if (slide.bounds_corner != Point() && are_annotations_in_xml(file)) {
    fail_on(file,
            fmt::format("it does not say whether it counts from the corner of {}, or from that of "
                        "its scanned part",
                        slide.path.string()),
            "give the annotations as GeoJSON from QuPath");
  }
  if (std::ssize(all) > AnnotationMap::most_annotations) {
    fail_on(file, fmt::format("it has over {} annotations", AnnotationMap::most_annotations),
            "merge those of each class");
  }
  return std::make_shared<const AnnotationMap>(std::move(all), box);
}

Box box_around(const Polygon& polygon) {
  Box box;
  for (const PerAxis corner : polygon[0])
    box = hull(box, Box::at({saturate<std::int32_t>(corner.x - 0.5),
                             saturate<std::int32_t>(corner.y - 0.5)},
                            {1, 1}));
  return box;
}

}  // namespace

Selection::Selection(const SourceInfo& source, const NucleiOptions& options)
    : size_(source.levels[0].size),
      box_(intersection(options.region.value_or(Box::of(size_)), Box::of(size_))) {
  const std::filesystem::path& slide = source.path;
  if (box_.empty()) {
    throw Error(
        fmt::format("{}: the region lies outside its {} pixels; give X,Y,W,H at full resolution",
                    slide.string(), to_string(size_)));
  }
  if (options.region) areas_.push_back({outline_of(box_)});
  if (options.roi.empty()) return;
  const std::filesystem::path file = roi_file(slide, options);
  if (is_table_of_cores(file)) cores_ = read_cores(file);
  std::vector<Polygon>& polygons = areas_.emplace_back();
  for (const Core& core : cores_) polygons.push_back(outline_of(core));
  if (cores_.empty()) {
    annotations_ = map_annotations(file, source, box_);
    polygons = annotations_->polygons();
  }
  const auto is_outside = [&](const Polygon& polygon) {
    return intersection(box_around(polygon), box_).empty();
  };
  if (std::all_of(polygons.begin(), polygons.end(), is_outside)) {
    throw Error(
        fmt::format("{}: no annotation of {} lies on {}; give those that were drawn on this slide",
                    slide.string(), file.string(), options.region ? "the region" : "it"));
  }
}

void Selection::scan(Size cells, const std::function<void(Index, double, double)>& visit) const {
  const std::vector<PolygonSet> sets(areas_.begin(), areas_.end());
  const Index lines = cells.height * lines_per_row(cells);
  const auto width = static_cast<double>(size_.width);
  const auto in_cells = [&](double x) { return x / width * static_cast<double>(cells.width); };
  for (Index line = 0; line < lines; ++line) {
    const double y = (static_cast<double>(line) + 0.5) * static_cast<double>(size_.height) /
                     static_cast<double>(lines);
    Spans spans{{0, width}};
    for (const PolygonSet& set : sets) spans = common_to(spans, set.spans(y));
    for (const auto& span : spans)
      visit(line / lines_per_row(cells), in_cells(span.begin), in_cells(span.end));
  }
}

Raster Selection::cells_near(Size cells, Index margin) const {
  Raster near(cells, binary_format);
  const auto set_around = [&](Index row, double from, double to) {
    const Box own{{static_cast<Index>(from), row, 0},
                  {static_cast<Index>(std::ceil(to)), row + 1, 1}};
    fill_pixels(near.view(), own.grown({margin, margin}), Pixel(binary_format, 1));
  };
  scan(cells, set_around);
  // A small polygon can lie between two lines.
  for (const Polygon& polygon : areas_.empty() ? std::vector<Polygon>() : areas_.back()) {
    const PerAxis corner = polygon[0][0];
    const double x = corner.x / static_cast<double>(size_.width) * static_cast<double>(cells.width);
    set_around(static_cast<Index>(corner.y / static_cast<double>(size_.height) *
                                  static_cast<double>(cells.height)),
               x, x + 1);
  }
  return near;
}

double Selection::pixels_in(const Raster& cells) const {
  double length = 0;
  scan(cells.size(),
       [&](Index y, double from, double to) { length += length_covered(cells, y, from, to); });
  return length / static_cast<double>(cells.size().pixels() * lines_per_row(cells.size())) *
         static_cast<double>(size_.pixels());
}

std::vector<AnnotatedArea> Selection::annotated_areas(const Raster& cells, PerAxis mpp) const {
  const PerAxis cell{static_cast<double>(size_.width) / static_cast<double>(cells.size().width),
                     static_cast<double>(size_.height) / static_cast<double>(cells.size().height)};
  std::vector<AnnotatedArea> areas(annotations_->names().size());
  for (Index index = 0; AnnotatedArea & area : areas) {
    annotations_->scan(index++, cell.y, [&](double y, double height, const Spans& spans) {
      const Index row = std::min(static_cast<Index>(y / cell.y), cells.size().height - 1);
      const double unit = height * mpp.x * mpp.y / 1e6;
      for (const auto& [begin, end] : spans) {
        area.whole_mm2 += unit * (end - begin);
        area.tissue_mm2 += unit * cell.x * length_covered(cells, row, begin / cell.x, end / cell.x);
      }
    });
  }
  return areas;
}

}  // namespace tilewave::detail
