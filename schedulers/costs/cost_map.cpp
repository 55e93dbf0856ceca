#include "tilewave/schedulers/costs/cost_map.hpp"

#include <fmt/core.h>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave {
namespace {

constexpr double steps_per_unit = 1 << 16;

double checked(double value, const char* name) {
  if (value >= 0 && value <= 1000) return value;
  throw UsageError(fmt::format("a cost map's {} must be from 0 to 1000, not {}", name, value));
}

Box cells_under(const Box& region, Size pixels, Size cells) {
  return {{region.begin.x * cells.width / pixels.width,
           region.begin.y * cells.height / pixels.height, 0},
          {(region.end.x - 1) * cells.width / pixels.width + 1,
           (region.end.y - 1) * cells.height / pixels.height + 1, 1}};
}

bool any_set(const Raster& mask, const Box& box) {
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    if (bits::any(mask.view().row<Word>(y), box.begin.x, box.end.x)) return true;
  }
  return false;
}

}  // namespace

CostMap::CostMap(Size image, Size cells, const std::function<double(Point)>& density, double base)
    : image_(image), cells_(cells), base_(checked(base, "base")) {
  if (Box::of(image).empty() || Box::of(cells).empty()) {
    throw UsageError("a cost map needs at least one pixel and one cell");
  }
  sums_ = {cells, [&](Point cell) {
             // Rounded up, so that the least density is not taken for none.
             const double steps = checked(density(cell), "density") * steps_per_unit;
             const auto whole = static_cast<Index>(steps);
             return whole + (static_cast<double>(whole) < steps ? 1 : 0);
           }};
}

void CostMap::keep_where(Raster cells) {
  if (!cells.format().is_binary()) throw UsageError("a cost map's cells to keep must be binary");
  kept_ = std::move(cells);
}

double CostMap::density(const Box& region, Size resampled) const {
  const Box inside = intersection(region, Box::of(resampled));
  if (inside.empty() || (kept_ && !any_set(*kept_, cells_under(inside, resampled, kept_->size()))))
    return 0;
  const Box cells = cells_under(inside, resampled, cells_);
  const Index sum = std::max<Index>(sums_.sum(cells), kept_ ? 1 : 0);
  return static_cast<double>(sum) / static_cast<double>(cells.size().pixels()) / steps_per_unit;
}

double CostMap::cost(const Box& region, Size resampled) const {
  const double mean = density(region, resampled);
  const auto pixels = static_cast<double>(intersection(region, Box::of(resampled)).size().pixels());
  return mean > 0 ? pixels * (base_ + mean) / (base_ + 1) : 0;
}

std::vector<double> CostMap::tile_costs(Size resampled, Index tile) const {
  const detail::TileGrid grid(resampled, tile);
  std::vector<double> costs(grid.count());
  for (Index index = 0; index < grid.count(); ++index)
    costs[index] = cost(grid.box(index), resampled);
  return costs;
}

}  // namespace tilewave
