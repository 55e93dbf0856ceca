#include "tilewave/workflows/nuclei/overlay.hpp"

#include <array>

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {
namespace {

using Colour = std::array<double, 3>;
constexpr Colour tissue_outline{0, 110, 255};
constexpr Colour nucleus_outline{0, 255, 60};
constexpr Colour crop_marker{0, 0, 0};
constexpr Colour crowded{255, 225, 0};
constexpr Index gutter = 12;

template <class Visit>
void for_each_pixel(const Box& box, Visit visit) {
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    for (Index x = box.begin.x; x < box.end.x; ++x) visit(Point{x, y});
  }
}

void tint(Raster& picture, Point at, const Colour& colour, double share = 1) {
  auto* pixel = picture.view().row<std::uint8_t>(at.y) + 3 * at.x;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    pixel[channel] =
        static_cast<std::uint8_t>(colour[channel] * share + pixel[channel] * (1 - share));
  }
}

/// Colours the pixels of each region that lie beside another. Region 0 has no outline.
template <class RegionAt>
void outline(Raster& picture, const Colour& colour, RegionAt region_at) {
  const Box bounds = Box::of(picture.size());
  for_each_pixel(bounds, [&](Point at) {
    const auto region = region_at(at);
    if (region == 0) return;
    for (const Point step : {Point{-1, 0}, Point{1, 0}, Point{0, -1}, Point{0, 1}}) {
      if (bounds.contains(Box::at(at + step, {1, 1})) && region_at(at + step) != region) {
        tint(picture, at, colour);
      }
    }
  });
}

/// How much red the cells that are worked on absorb there, as both nuclear stains do.
Index darkness_of(const Box& box, const Survey& survey, Size full) {
  const ConstView overview = survey.overview.view();
  const Box seen = rescale(box, full, overview.box.size());
  Index sum = 0;
  for_each_pixel(seen, [&](Point at) {
    if (survey.cells) {
      const Point cell = rescale(at, overview.box.size(), survey.cells->size());
      if (!bits::test(survey.cells->view().row<Word>(cell.y), cell.x)) return;
    }
    sum += 255 - overview.row<std::uint8_t>(at.y)[3 * at.x];
  });
  return 16 * sum / seen.size().pixels();
}

/// They have to be chosen before the nuclei are known: the darkest place, then smaller ones of more
/// usual tissue.
std::vector<Box> choose_crops(const Survey& survey, Size full) {
  const Size size{std::min(overlay_side, full.width), std::min(overlay_side, full.height)};
  const Index step = std::max(overlay_side / 3, full.width / survey.overview.size().width);
  std::vector<std::pair<Index, Box>> places;
  for (Index y = 0; y + size.height <= full.height; y += step) {
    for (Index x = 0; x + size.width <= full.width; x += step) {
      const Box box = Box::at({x, y}, size);
      if (const Index darkness = darkness_of(box, survey, full); darkness > 0)
        places.emplace_back(darkness, box);
    }
  }
  std::stable_sort(places.begin(), places.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Box> crops{places.empty() ? Box::of(size) : places[0].second};
  for (std::size_t fifths = 1; fifths <= 3 && !places.empty(); ++fifths) {
    const Box box =
        places[places.size() * fifths / 5].second.grown({-size.width / 4, -size.height / 4});
    const auto overlaps = [&](const Box& other) { return !intersection(box, other).empty(); };
    if (std::none_of(crops.begin(), crops.end(), overlaps)) crops.push_back(box);
  }
  return crops;
}

/// Bilinear, between the centres of the coarse pixels.
double sample(const Raster& coarse, Point at, Size fine) {
  const auto position = [](Index pixel, Index from, Index to) {
    const double centre =
        (static_cast<double>(pixel) + 0.5) * static_cast<double>(to) / static_cast<double>(from);
    return std::clamp(centre - 0.5, 0.0, static_cast<double>(to - 1));
  };
  const double x = position(at.x, fine.width, coarse.size().width);
  const double y = position(at.y, fine.height, coarse.size().height);
  const auto along = [&](double row) {
    const auto* values = coarse.view().row<std::uint8_t>(static_cast<Index>(row));
    return std::lerp(values[static_cast<Index>(x)], values[static_cast<Index>(std::ceil(x))],
                     x - std::floor(x));
  };
  return std::lerp(along(y), along(std::ceil(y)), y - std::floor(y));
}

/// The share of each cell that nuclei cover. A cell is at least a few nuclei wide.
Image density_of(const Image& mask) {
  const Index longest = std::max(mask.size().width, mask.size().height);
  const Size cells = fit_within(mask.size(), std::clamp<Index>(longest / 80, 1, overlay_side / 4));
  return resize_by_area(mask, cells.width, cells.height);
}

}  // namespace

Size fit_within(Size size, Index side) {
  const Index longest = std::max({size.width, size.height, side});
  return {std::max<Index>(1, size.width * side / longest),
          std::max<Index>(1, size.height * side / longest)};
}

Overlay::Overlay(Workflow& flow, const Image& slide, const Segmentation& found,
                 const Survey& survey)
    : survey_(survey),
      full_(slide.size()),
      working_(found.mask.size()),
      density_(flow.collect(density_of(found.mask))) {
  for (const Box& box : choose_crops(survey, full_)) {
    const Box labels_box = rescale(box, full_, working_);
    crops_.push_back({box, labels_box, flow.collect(crop(slide, box)),
                      flow.collect(crop(label(found.nuclei), labels_box))});
  }
}

Raster Overlay::draw_overview(std::size_t marked_crops) const {
  constexpr double fullest = 0.35 * 255;
  Raster picture = survey_.overview;
  const Size size = picture.size();
  for_each_pixel(Box::of(size), [&](Point at) {
    tint(picture, at, crowded, 0.8 * std::min(1.0, sample(density_.get(), at, size) / fullest));
  });
  if (const std::optional<Raster>& tissue = survey_.cells) {
    outline(picture, tissue_outline,
            [&](Point at) { return tissue->get(rescale(at, size, tissue->size())); });
  }
  for (const Crop& marked : std::span(crops_).first(marked_crops)) {
    const Box marker = rescale(marked.box, full_, size).grown({2, 2});
    for (const Box& side : difference(marker, marker.grown({-2, -2}))) {
      for_each_pixel(intersection(side, Box::of(size)),
                     [&](Point at) { tint(picture, at, crop_marker); });
    }
  }
  return picture;
}

Raster Overlay::draw_crop(std::size_t index) const {
  const Crop& shown = crops_[index];
  Raster picture = shown.pixels.get();
  const ConstView labels = shown.labels.get().view();
  outline(picture, nucleus_outline, [&](Point at) {
    const Point place = rescale(shown.box.begin + at, full_, working_) - shown.labels_box.begin;
    return labels.row<std::int32_t>(place.y)[place.x];
  });
  return picture;
}

Raster Overlay::draw() const {
  const Raster left = draw_overview(1);
  const Raster right = draw_crop(0);
  const Index height = std::max(left.size().height, right.size().height);
  Raster picture({left.size().width + gutter + right.size().width, height}, rgb_format);
  fill_pixels(picture.view(), picture.view().box, Pixel(rgb_format, 255));
  copy_pixels(left.view().placed_at({0, (height - left.size().height) / 2}), picture.view());
  copy_pixels(
      right.view().placed_at({left.size().width + gutter, (height - right.size().height) / 2}),
      picture.view());
  return picture;
}

}  // namespace tilewave::detail
