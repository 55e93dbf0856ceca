#pragma once

#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/core/objects/volume.hpp"

/// The kernels on one object of a volume.
namespace tilewave::detail {

/// Of a pixel along x, y and z.
using Spacing = std::array<double, 3>;

/// In micrometres. Nothing unless that is known of all the image's axes.
std::optional<Spacing> physical_spacing(const ImageInfo& image);

/// In the pixels of the object's own image.
Spacing centroid_of(Object object, Size image);

Columns volume_columns(const ImageInfo& objects, const ImageInfo& measured);

namespace cpu {

void measure_in_volume(const ImageInfo& image, Object object, std::span<const ConstView> images,
                       std::span<double> row, Scratch&);
void split_in_volume(const ImageInfo& image, double depth, Object object, const Emit& emit,
                     Scratch& scratch);

}  // namespace cpu
}  // namespace tilewave::detail
