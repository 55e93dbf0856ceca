#pragma once

#include "tilewave/workflows/nuclei/options.hpp"

/// What follows from where the nuclei lie. The rows have `x` and `y`, and then `positive` if there
/// is one. `full` describes the slide.
namespace tilewave::detail {

struct HotSpot {
  PerAxis corner{NAN, NAN};  ///< These two are in full-resolution pixels.
  PerAxis size{NAN, NAN};
  Index nuclei = 0;
  double positive_fraction = NAN;
};

/// Of the squares whose corners lie on a lattice of an eighth of their side, the one with the
/// highest positive fraction; then with the most nuclei; then the first in raster order.
HotSpot find_hot_spot(const Rows& nuclei, const ImageInfo& full, const StudyOptions& options);

/// Writes the nuclei per mm² in the box, as `float32`, in pixels of about that size.
void write_density(Runtime& runtime, const Rows& nuclei, const ImageInfo& full, const Box& box,
                   double micrometres, const std::filesystem::path& path);

}  // namespace tilewave::detail
