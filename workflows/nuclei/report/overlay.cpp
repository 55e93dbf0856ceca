#include "tilewave/workflows/nuclei/report/overlay.hpp"

#include <fmt/core.h>

#include <array>
#include <opencv2/imgproc.hpp>

#include "tilewave/opencv.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {
namespace {

using Colour = std::array<double, 3>;
const cv::Scalar tissue_outline{0, 110, 255};
const cv::Scalar nucleus_outline{0, 255, 60};
const cv::Scalar positive_outline{255, 0, 40};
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

/// The boxes on a lattice that have any stain where it is worked on, from the most to the least.
/// Both nuclear stains absorb red.
std::vector<Box> places_by_stain(const Survey& survey, Size full, Index side, Index least_step) {
  const Size size{std::min(side, full.width), std::min(side, full.height)};
  const ConstView overview = survey.overview.view();
  const Index step = std::max(least_step, full.width / overview.width());
  const auto is_worked_on = cell_test(survey);
  std::vector<std::pair<Index, Box>> places;
  for (Index y = 0; y + size.height <= full.height; y += step) {
    for (Index x = 0; x + size.width <= full.width; x += step) {
      const Box seen = rescale(Box::at({x, y}, size), full, overview.box.size());
      Index sum = 0;
      for_each_pixel(seen, [&](Point at) {
        const int red = overview.row<std::uint8_t>(at.y)[3 * at.x];
        if (is_worked_on(at)) sum += survey.glow ? red : 255 - red;
      });
      if (const Index stain = 16 * sum / seen.size().pixels(); stain > 0)
        places.emplace_back(stain, Box::at({x, y}, size));
    }
  }
  std::stable_sort(places.begin(), places.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Box> boxes(std::max<std::size_t>(1, places.size()), Box::of(size));
  std::transform(places.begin(), places.end(), boxes.begin(),
                 [](auto place) { return place.second; });
  return boxes;
}

/// They have to be chosen before the nuclei are known. The palest places are mostly glass.
std::vector<Box> choose_crops(const Survey& survey, Size full, Size working) {
  const Index example_side = std::max<Index>(1, 400 * full.width / working.width);
  std::vector crops{places_by_stain(survey, full, overlay_side, overlay_side / 3)[0]};
  const std::vector<Box> places = places_by_stain(survey, full, example_side, example_side);
  const Index usable = divide_up(4 * std::ssize(places), 5);
  const Index count = std::min(usable, std::clamp<Index>(usable / 32, 4, 12));
  for (Index index = 0; index < count; ++index) crops.push_back(places[index * usable / count]);
  return crops;
}

bool has_column(const Table& table, const char* name) {
  return std::count(table.columns().begin(), table.columns().end(), name) > 0;
}

Image paint_marks(const Table& table) {
  Column mark = has_column(table, "confidence") ? table["confidence"] : table["area"] * 0.0;
  if (has_column(table, "positive")) mark = mark + 2 * table["positive"];
  return cast(paint(mark), SampleType::float32);
}

struct Census {
  const Overlay::Crop* crop;
  Index nuclei;
  double confidence;
};

Census census_of(const Overlay::Crop& crop) {
  const ConstView labels = crop.labels.get().view();
  const ConstView marks = crop.marks.get().view();
  std::map<std::int32_t, float> nuclei;
  for_each_pixel(labels.box, [&](Point at) {
    const std::int32_t* row = labels.row<std::int32_t>(at.y);
    if (row[at.x] != 0 && (at.x == 0 || row[at.x - 1] != row[at.x]))
      nuclei[row[at.x]] = marks.row<float>(at.y)[at.x];
  });
  double sum = 0;
  for (const auto& [id, mark] : nuclei) sum += std::fmod(mark, 2);
  return {&crop, std::ssize(nuclei),
          nuclei.empty() ? INFINITY : sum / static_cast<double>(nuclei.size())};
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

Raster thumbnail_of(const Raster& overview) {
  Raster small(fit_within(overview.size(), 128), rgb_format);
  cv::Mat canvas = mat_of(small.view());
  cv::resize(to_mat(overview.view()), canvas, canvas.size(), 0, 0, cv::INTER_AREA);
  return small;
}

Overlay::Overlay(Workflow& flow, const Image& slide, const Image& working, const Image& mask,
                 const NucleiTable& table, const Survey& survey)
    : survey_(survey),
      full_(slide.size()),
      working_(mask.size()),
      has_confidence_(has_column(table.all, "confidence")),
      density_(flow.collect(density_of(mask))) {
  const Image marks = paint_marks(table.all);
  for (const Box& box : choose_crops(survey, full_, working_)) {
    const Box labels_box = rescale(box, full_, working_);
    crops_.push_back({box, labels_box,
                      flow.collect(crops_.empty() ? crop(slide, box) : crop(working, labels_box)),
                      flow.collect(crop(label(table.nuclei), labels_box)),
                      flow.collect(crop(marks, labels_box))});
  }
}

Raster Overlay::draw_overview(const std::vector<Box>& marked) const {
  Raster picture = survey_.overview;
  const Size size = picture.size();
  tint_by_density(picture.view(), density_.get().view());
  if (survey_.cells) outline(picture.view(), tissue_outline, cell_test(survey_));
  cv::Mat canvas = mat_of(picture.view());
  for (const Box& box : marked) {
    for (const Index away : {1, 2}) {
      const Box marker = rescale(box, full_, size).grown({away, away});
      cv::rectangle(canvas,
                    cv::Rect(marker.begin.x, marker.begin.y, marker.width(), marker.height()),
                    cv::Scalar::all(survey_.glow ? 255 : 0));
    }
  }
  return picture;
}

Raster Overlay::draw_outlines(const Crop& crop) const {
  Raster picture = crop.pixels.get();
  const ConstView labels = crop.labels.get().view();
  const ConstView marks = crop.marks.get().view();
  const Rescaler working_place = &crop == crops_.data()
                                     ? Rescaler(crop.box, full_, working_)
                                     : Rescaler(crop.labels_box, working_, working_);
  for (const bool positive : {false, true}) {
    outline(picture.view(), positive ? positive_outline : nucleus_outline, [&](Point at) {
      const Point place = working_place(at) - crop.labels_box.begin;
      const bool is_positive = marks.row<float>(place.y)[place.x] >= 2;
      return is_positive == positive ? labels.row<std::int32_t>(place.y)[place.x] : 0;
    });
  }
  return picture;
}

std::vector<Overlay::Example> Overlay::examples() const {
  std::vector<Census> left;
  std::transform(crops_.begin() + 1, crops_.end(), std::back_inserter(left), census_of);
  std::vector<Example> chosen;
  const auto choose = [&](const char* title, const auto& measure) {
    if (left.empty()) return;
    const auto best =
        std::min_element(left.begin(), left.end(),
                         [&](const Census& a, const Census& b) { return measure(a) < measure(b); });
    chosen.push_back({fmt::format("{}: {} nuclei", title, best->nuclei), best->crop});
    if (has_confidence_ && best->nuclei > 0)
      chosen.back().title += fmt::format(", of confidence {:.2f}", best->confidence);
    left.erase(best);
  };
  choose("Dense", [](const Census& census) { return -census.nuclei; });
  if (has_confidence_) choose("Least confident", std::mem_fn(&Census::confidence));
  choose("Sparse", std::mem_fn(&Census::nuclei));
  return chosen;
}

Raster Overlay::draw() const {
  const Raster left = draw_overview({crops_[0].box});
  const Raster right = draw_outlines(crops_[0]);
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
