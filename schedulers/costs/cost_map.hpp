#pragma once

#include <functional>
#include <optional>

#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/schedulers/costs/summed_area.hpp"

namespace tilewave {

/// An estimate of where in an image the work lies. It decides who does what, never a result.
class CostMap {
 public:
  /// `cells` cover the `image`. Each has a density of work, from 0 for empty to 1 for typical, and
  /// at most 1000. A region that is not all empty costs `base` per pixel on top, as for decoding.
  CostMap(Size image, Size cells, const std::function<double(Point cell)>& density,
          double base = 0);

  Size image() const { return image_; }

  /// Takes a region as empty if, and only if, `keep_where` with these cells would.
  void keep_where(Raster cells);

  /// The mean over the cells under a region of the image, resampled to the given size.
  double density(const Box& region, Size resampled) const;
  /// In typical pixels of that size. It is 0 only for an empty region.
  double cost(const Box& region, Size resampled) const;

  /// That of each tile, in raster order.
  std::vector<double> tile_costs(Size resampled, Index tile) const;

 private:
  Size image_;
  Size cells_;
  double base_;
  std::optional<Raster> kept_;
  detail::SummedArea<Index> sums_;  ///< Whole numbers, so that an empty region sums to exactly 0.
};

}  // namespace tilewave
