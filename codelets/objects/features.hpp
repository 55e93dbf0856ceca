#pragma once

#include "tilewave/graph/node.hpp"

namespace tilewave {

/// Position, size and shape of each object, and its mean in each channel of `image`. The first
/// columns are x, y and area, in full-resolution pixels. Other lengths are in micrometres, or in
/// full-resolution pixels if the pixel size is unknown, as their names say. The definitions are
/// those of scikit-image's `regionprops`, and are listed in docs/features.md, as are those
/// for a volume. Objects from a label image get the column `label` before all others.
Table measure(const Objects& objects, const Image& image);

namespace detail {
Table with_labels(const Table& table);
}

}  // namespace tilewave
