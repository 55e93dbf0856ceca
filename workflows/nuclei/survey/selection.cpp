#include "tilewave/workflows/nuclei/survey/selection.hpp"

#include <fmt/core.h>

#include "tilewave/io/text/annotations.hpp"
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

Polygon outline_of(const Box& box) {
  const auto corner = [](Index x, Index y) {
    return PerAxis{static_cast<double>(x), static_cast<double>(y)};
  };
  return {{corner(box.begin.x, box.begin.y), corner(box.end.x, box.begin.y),
           corner(box.end.x, box.end.y), corner(box.begin.x, box.end.y)}};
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

Selection::Selection(const std::filesystem::path& slide, Size size, const NucleiOptions& options)
    : size_(size) {
  const Box left = intersection(options.region.value_or(Box::of(size)), Box::of(size));
  if (left.empty()) {
    throw Error(
        fmt::format("{}: the region lies outside its {} pixels; give X,Y,W,H at full resolution",
                    slide.string(), to_string(size)));
  }
  if (options.region) areas_.push_back({outline_of(left)});
  if (options.roi.empty()) return;
  const std::filesystem::path file = roi_file(slide, options);
  if (is_table_of_cores(file)) cores_ = read_cores(file);
  std::vector<Polygon>& polygons = areas_.emplace_back();
  for (const Core& core : cores_) polygons.push_back(outline_of(core));
  if (cores_.empty()) polygons = read_annotations(file);
  const auto is_outside = [&](const Polygon& polygon) {
    return intersection(box_around(polygon), left).empty();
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
  scan(cells.size(), [&](Index y, double from, double to) {
    const std::uint8_t* row = cells.view().row<std::uint8_t>(y);
    const Index end = std::min(static_cast<Index>(std::ceil(to)), cells.size().width);
    for (auto x = static_cast<Index>(from); x < end; ++x) {
      const auto left = static_cast<double>(x);
      length += (std::min(to, left + 1) - std::max(from, left)) * row[x] / 255;
    }
  });
  return length / static_cast<double>(cells.size().pixels() * lines_per_row(cells.size())) *
         static_cast<double>(size_.pixels());
}

}  // namespace tilewave::detail
