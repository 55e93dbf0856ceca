#include "tilewave/workflows/nuclei/report/overlay.hpp"

#include <array>
#include <opencv2/imgproc.hpp>

#include "tilewave/opencv.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {
namespace {

using Colour = std::array<double, 3>;
const cv::Scalar tissue_outline{0, 110, 255};
const cv::Scalar nucleus_outline{0, 255, 60};
const cv::Scalar crop_marker{0, 0, 0};
constexpr Colour crowded{255, 225, 0};
constexpr Index gutter = 12;

template <class Visit>
void for_each_pixel(const Box& box, Visit visit) {
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    for (Index x = box.begin.x; x < box.end.x; ++x) visit(Point{x, y});
  }
}

void tint(const View& picture, Point at, const Colour& colour, double share) {
  auto* pixel = picture.row<std::uint8_t>(at.y) + 3 * at.x;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    pixel[channel] =
        static_cast<std::uint8_t>(colour[channel] * share + pixel[channel] * (1 - share));
  }
}

/// Gives `rescale` of a box's pixels, which count from its corner, without a division for each.
class Rescaler {
 public:
  Rescaler(const Box& box, Size from, Size to) {
    for (Index x = box.begin.x; x < box.end.x; ++x) xs_.push_back(rescale(Point{x}, from, to).x);
    for (Index y = box.begin.y; y < box.end.y; ++y) ys_.push_back(rescale(Point{0, y}, from, to).y);
  }
  Point operator()(Point at) const { return {xs_[at.x], ys_[at.y]}; }

 private:
  std::vector<Index> xs_, ys_;
};

/// Whether a pixel of the overview is worked on.
auto cell_test(const Survey& survey) {
  const Size size = survey.overview.size();
  const ConstView cells = survey.cells ? survey.cells->view() : ConstView{};
  const Rescaler cell_of(Box::of(size), size, survey.cells ? cells.box.size() : size);
  return [=](Point at) {
    const Point cell = cell_of(at);
    return cells.data == nullptr || bits::test(cells.row<Word>(cell.y), cell.x);
  };
}

/// Colours the pixels of each label that lie beside another. Label 0 has no outline.
template <class LabelAt>
void outline(const View& picture, const cv::Scalar& colour, const LabelAt& label_at) {
  cv::Mat canvas = mat_of(picture);
  cv::Mat1d labels(canvas.size());
  for_each_pixel(picture.box, [&](Point at) { labels(at.y, at.x) = label_at(at); });
  cv::Mat steps;
  cv::morphologyEx(labels, steps, cv::MORPH_GRADIENT,
                   cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
  canvas.setTo(colour, (steps != 0) & (labels != 0));
}

/// How much red the cells that are worked on absorb there, as both nuclear stains do.
template <class Test>
Index darkness_of(const Box& box, const ConstView& overview, Size full, const Test& is_worked_on) {
  const Box seen = rescale(box, full, overview.box.size());
  Index sum = 0;
  for_each_pixel(seen, [&](Point at) {
    if (is_worked_on(at)) sum += 255 - overview.row<std::uint8_t>(at.y)[3 * at.x];
  });
  return 16 * sum / seen.size().pixels();
}

/// They have to be chosen before the nuclei are known: the darkest place, then smaller ones of more
/// usual tissue.
std::vector<Box> choose_crops(const Survey& survey, Size full) {
  const Size size{std::min(overlay_side, full.width), std::min(overlay_side, full.height)};
  const Index step = std::max(overlay_side / 3, full.width / survey.overview.size().width);
  const auto is_worked_on = cell_test(survey);
  std::vector<std::pair<Index, Box>> places;
  for (Index y = 0; y + size.height <= full.height; y += step) {
    for (Index x = 0; x + size.width <= full.width; x += step) {
      const Box box = Box::at({x, y}, size);
      const Index darkness = darkness_of(box, survey.overview.view(), full, is_worked_on);
      if (darkness > 0) places.emplace_back(darkness, box);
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

/// Where a fine pixel lies between the centres of two coarse ones.
struct Between {
  Between(Index pixel, Index fine, Index coarse) {
    const double centre = (static_cast<double>(pixel) + 0.5) * static_cast<double>(coarse) /
                          static_cast<double>(fine);
    const double place = std::clamp(centre - 0.5, 0.0, static_cast<double>(coarse - 1));
    first = static_cast<Index>(place);
    second = std::min(first + 1, coarse - 1);
    part = place - static_cast<double>(first);
  }
  double mix(double a, double b) const { return a + part * (b - a); }

  Index first, second;
  double part;
};

void tint_by_density(const View& picture, const ConstView& density) {
  constexpr double share_per_level = 1 / (0.35 * 255);
  std::vector<Between> columns;
  for (Index x = 0; x < picture.width(); ++x)
    columns.emplace_back(x, picture.width(), density.width());
  for (Index y = 0; y < picture.height(); ++y) {
    const Between rows(y, picture.height(), density.height());
    for (Index x = 0; x < picture.width(); ++x) {
      const auto along = [&column = columns[x], &density](Index row) {
        const auto* levels = density.row<std::uint8_t>(row);
        return column.mix(levels[column.first], levels[column.second]);
      };
      const double level = rows.mix(along(rows.first), along(rows.second));
      tint(picture, {x, y}, crowded, 0.8 * std::min(1.0, level * share_per_level));
    }
  }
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
  Raster picture = survey_.overview;
  const Size size = picture.size();
  tint_by_density(picture.view(), density_.get().view());
  if (survey_.cells) outline(picture.view(), tissue_outline, cell_test(survey_));
  cv::Mat canvas = mat_of(picture.view());
  for (const Crop& marked : std::span(crops_).first(marked_crops)) {
    for (const Index away : {1, 2}) {
      const Box marker = rescale(marked.box, full_, size).grown({away, away});
      cv::rectangle(canvas,
                    cv::Rect(marker.begin.x, marker.begin.y, marker.width(), marker.height()),
                    crop_marker);
    }
  }
  return picture;
}

Raster Overlay::draw_crop(std::size_t index) const {
  const Crop& shown = crops_[index];
  Raster picture = shown.pixels.get();
  const ConstView labels = shown.labels.get().view();
  const Rescaler working_place(shown.box, full_, working_);
  outline(picture.view(), nucleus_outline, [&](Point at) {
    const Point place = working_place(at) - shown.labels_box.begin;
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
