#include "tilewave/workflows/nuclei/survey/costs.hpp"

#include <array>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave {
namespace {

const std::uint8_t* colour_at(const ConstView& rgb, Point cell) {
  return rgb.row<std::uint8_t>(cell.y) + 3 * cell.x;
}

/// Its optical density, unmixed from eosin's. Green counts for next to nothing in that.
double haematoxylin_in(const std::uint8_t* rgb) {
  static const std::array<double, 256> absorbed = [] {
    constexpr double glass = 243;
    std::array<double, 256> table{};
    for (int value = 0; value < 256; ++value)
      table.at(value) = -std::log(std::clamp<double>(value, 1, glass) / glass);
    return table;
  }();
  return 1.84 * absorbed.at(rgb[0]) - 0.76 * absorbed.at(rgb[2]);
}

/// Whether a pixel within one step has the value.
bool any_near(const Raster& mask, Point cell, bool value) {
  const Box near = intersection(Box::at(cell, {1, 1}).grown({1, 1}), Box::of(mask.size()));
  Index set = 0;
  for (Index y = near.begin.y; y < near.end.y; ++y)
    set += bits::count(mask.view().row<Word>(y), near.begin.x, near.end.x);
  return value ? set > 0 : set < near.size().pixels();
}

Raster mask_of(Size size, const std::function<bool(Point)>& is_set) {
  Raster mask(size, binary_format);
  for (Index y = 0; y < size.height; ++y) {
    for (Index x = 0; x < size.width; ++x)
      bits::assign(mask.view().row<Word>(y), x, x + 1, is_set({x, y}));
  }
  return mask;
}

}  // namespace

CostMap cost_by_area(const Overview& overview) {
  return {overview.slide, {1, 1}, [](Point) { return 1; }};
}

CostMap cost_by_threshold(const Overview& overview) {
  const Size cells = overview.rgb.size();
  const Raster dark = mask_of(cells, [view = overview.rgb.view()](Point cell) {
    const std::uint8_t* rgb = colour_at(view, cell);
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] <= 150;
  });
  const Raster widened = mask_of(cells, [&](Point cell) { return any_near(dark, cell, true); });
  return {overview.slide, cells,
          [&](Point cell) { return any_near(widened, cell, false) ? 0 : 1; }};
}

CostMap cost_by_content(const Overview& overview) {
  // From the measured times of tiles; docs/clusters.md has the reasons.
  const double base = overview.runs_network ? 8 : 0.35;
  constexpr double share_of_nuclei = 0.75;
  constexpr double typical_haematoxylin = 0.33;
  const auto density = [rgb = overview.rgb.view(), shares = overview.tissue.view()](Point cell) {
    const double tissue = shares.row<std::uint8_t>(cell.y)[cell.x] / 255.0;
    if (tissue == 0) return 0.0;
    const double nuclei =
        std::clamp(haematoxylin_in(colour_at(rgb, cell)) / typical_haematoxylin, 0.0, 1.5);
    return tissue * (1 - share_of_nuclei + share_of_nuclei * nuclei);
  };
  // A small picture is its own overview, and tiles are far larger than its pixels.
  const Size size = overview.rgb.size();
  const Index step = std::max<Index>(1, 8 * size.width / overview.slide.width);
  const auto sampled = [=](Point cell) { return density({cell.x * step, cell.y * step}); };
  return {
      overview.slide, {divide_up(size.width, step), divide_up(size.height, step)}, sampled, base};
}

}  // namespace tilewave
