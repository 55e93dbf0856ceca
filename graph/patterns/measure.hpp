#pragma once

#include "tilewave/core/objects/object.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// A row for each object of the first input. The kernel sees the other inputs, which are images,
/// over at least the object's box and the margin around it, as far as they go.
///
/// For a column of areas:
///
///     call.emit(Measure{{"pixels"}, [](Object object, auto, std::span<double> row, Scratch&) {
///       row[0] = area_of(object);
///     }})
///
/// The task of a tile gets the pixels under all the objects that it owns, also where those reach
/// into other tiles. The rows stay with that tile.
struct Measure {
  Columns columns;
  std::function<void(Object, std::span<const ConstView> images, std::span<double> row, Scratch&)>
      cpu;
  /// The images lie on the GPU; the objects and the rows in main memory.
  std::function<void(std::span<const Object>, std::span<const ConstView> images,
                     std::span<double> rows, Gpu&)>
      cuda;
  Point margin;
  bool takes_volumes = false;  ///< core/objects/volume.hpp tells how their runs lie.

  Traits traits() const {
    return {.inputs = {.first = {Takes::objects}, .further = Takes::image},
            .result = NodeKind::table,
            .columns = columns,
            .keys = Keys::same,
            .takes_volumes = takes_volumes,
            .has_cuda = cuda != nullptr,
            .work = Work::objects};
  }
};

/// Some columns, and the images that their kernels see.
struct MeasurePart {
  Measure kernels;
  std::vector<Image> images;
};

/// A table of objects with more columns, which the same task fills. The kernels of `more` see only
/// `images`, and get whole rows, whose earlier columns are filled.
Table with_columns(const Table& table, const Measure& more, const std::vector<Image>& images = {});

namespace detail {
/// One task for all parts, each of which gets only its own columns. `details` must tell them from
/// all others of that name.
Table measure_together(const std::string& name, const std::string& details, double cost,
                       const Objects& objects, const std::vector<MeasurePart>& parts);
}  // namespace detail

}  // namespace tilewave
