#pragma once

#include <functional>

#include "tilewave/core/gpu.hpp"
#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/scratch.hpp"
#include "tilewave/core/tables/columns.hpp"

namespace tilewave::detail {

/// Lays out an object's box, with one more pixel all around, as a flat array.
class Patch {
 public:
  explicit Patch(Object object) : box_(box_of(object).grown({1, 1})) {}

  constexpr const Box& box() const { return box_; }
  constexpr Index stride() const { return box_.width(); }
  constexpr Index size() const { return box_.size().pixels(); }
  constexpr Index start_of(const Run& run) const {
    return (run.y - box_.begin.y) * stride() + run.begin - box_.begin.x;
  }

  /// Calls `visit(place)` for each pixel of the object, in raster order.
  template <class Visit>
  void for_each_pixel(Object object, Visit&& visit) const {
    for (const Run& run : object) {
      const Index start = start_of(run);
      for (Index at = start; at < start + run.length(); ++at) visit(at);
    }
  }

 private:
  Box box_;
};

/// A squared distance in an image that has no background.
constexpr Index no_background = Index{1} << 62;

/// From a pixel of a run to the nearest one in its row that lies outside it, but in the image.
constexpr Index squared_distance_along(const Run& run, Index x, Index image_width) {
  const Index endless = Index{1} << 31;
  const Index along = std::min(run.begin == 0 ? endless : x - run.begin + 1,
                               run.end == image_width ? endless : run.end - x);
  return along * along;
}

/// The watershed's measure of distance.
using Level = std::int32_t;
constexpr double levels_per_pixel = 256;
constexpr Level level_outside = INT32_MIN;

TILEWAVE_HOST_DEVICE inline Level level_of(Index squared) {
  const double levels = levels_per_pixel * std::sqrt(static_cast<double>(squared));
  return levels < INT32_MAX ? static_cast<Level>(levels) : INT32_MAX;
}

using Emit = std::function<void(Object)>;

/// Emits each set of the object's pixels that have one label in the patch.
void emit_parts(Object object, const Patch& patch, std::span<const std::int32_t> labels,
                const Emit& emit);

/// Throws if an `int32` cannot hold the id.
inline std::int32_t label_for(Index id) {
  if (id > INT32_MAX) throw Error("there are more objects than int32 labels can number");
  return static_cast<std::int32_t>(id);
}

/// Those that `measure` fills.
Columns basic_columns(const ImageInfo& objects, const ImageInfo& measured);
/// The stem alone for one channel, and else with each one's name or number.
Columns columns_per_channel(const std::string& stem, const ImageInfo& image);

namespace cpu {

/// The squared distance of each pixel of the object, in raster order, to the nearest pixel of the
/// image outside it.
std::span<const Index> squared_distances(Size image, Object object, const Patch& patch, Scratch&);

void paint_id(Object object, Index id, const View& labels, Scratch&);
void split_by_distance(Size image, double depth, Object object, const Emit& emit, Scratch&);
void measure(const ImageInfo& image, Object object, std::span<const ConstView> images,
             std::span<double> row, Scratch&);

}  // namespace cpu

namespace cuda {

void paint_ids(std::span<const Object> objects, std::span<const Index> ids, const View& labels,
               Gpu&);
void split_by_distance(Size image, double depth, std::span<const Object> objects, const Emit& emit,
                       Gpu&, Scratch&);
void measure(const ImageInfo& image, std::span<const Object> objects,
             std::span<const ConstView> images, std::span<double> rows, Gpu&);

}  // namespace cuda
}  // namespace tilewave::detail
